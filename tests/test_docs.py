import re
import shlex
from pathlib import Path

import pytest
from support import ROOT

from hpcswarm import Flock
from hpcswarm.cli.main import execute

NEEDING_MORE_THAN_A_LAPTOP = (
    "cluster",
    "gpu",
    "performance",
    "stability",
    "reproduction",
    "test-functions",
)
PAGES = [
    "README.md",
    *(
        f"docs/{page.name}"
        for page in sorted(ROOT.glob("docs/*.md"))
        if not page.name.startswith(NEEDING_MORE_THAN_A_LAPTOP)
    ),
]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page):
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    for language, code in blocks:
        if language == "python":
            exec(code, {})
        for command in re.findall(r"^(?:mpiexec -n \d+ )?hpcswarm (.*)", code, re.MULTILINE):
            assert execute(shlex.split(command, comments=True)) == 0
    assert list(Path().iterdir())


def test_every_parameter_of_the_flock_is_documented():
    pages = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    assert [name for name in Flock.model_fields if f"\n| `{name}` |" not in pages] == []


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([\w./-]+\.(?:md|png|cff))", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
