"""The site's menu, from the README's tables of pages. Pages that they omit come last."""

import re
import shutil
from collections.abc import Iterable

from sphinx.application import Sphinx


def setup(app: Sphinx) -> None:
    app.connect("source-read", _add_menu)
    app.connect("build-finished", _copy_front_page)


def _add_menu(app: Sphinx, page: str, source: list[str]) -> None:
    if page != app.config.root_doc:
        return
    contents = source[0].partition("\n## Documentation\n")[2]
    unlisted = {name for name in app.env.found_docs if not name.startswith("docs/reference/")}
    for caption, rows in re.findall(r"^\| (.*?) \|.*\n((?:\|.*\n)+)", contents, re.MULTILINE):
        links = re.findall(r"\[(.*?)\]\((.*?)\.md\)", rows)
        source[0] += _menu(caption, (f"{title} <{name}>" for title, name in links))
        unlisted -= {name for _, name in links}
    source[0] += _menu("More", sorted(unlisted - {page}))


def _menu(caption: str, entries: Iterable[str]) -> str:
    return "\n".join(["", "```{toctree}", ":hidden:", f":caption: {caption}", *entries, "```", ""])


def _copy_front_page(app: Sphinx, error: Exception | None) -> None:
    if not error and app.builder.name == "html":
        shutil.copyfile(app.outdir / f"{app.config.root_doc}.html", app.outdir / "index.html")
