"""Settings of the site. Its source is the repository's root, so that links work in both."""

import sys
from pathlib import Path

import hpcswarm

sys.path.insert(0, str(Path(__file__).parent / "_site"))

project = html_title = "hpcswarm"
release = hpcswarm.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx_click", "navigation", "reference"]

root_doc = "README"
include_patterns = ["README.md", "ARCHITECTURE.md", "CHANGELOG.md", "docs/**"]
exclude_patterns = [".*", "build"]
myst_heading_anchors = 4

default_role = "literal"
add_module_names = False
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False
autodoc_typehints = "none"
maximum_signature_line_length = 88
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_copy_source = html_show_copyright = False
# Excerpts are fetched, which a browser refuses for a site on disk.
html_show_search_summary = False
