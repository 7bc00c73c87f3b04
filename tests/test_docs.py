"""The pages' examples run, and what they name exists. ARCHITECTURE.md has the conventions."""

import doctest
import re
import shlex
import sys
from pathlib import Path

import click
import pytest
from support import ROOT, call

from hpcswarm.cli.main import execute
from hpcswarm.cli.program import program
from hpcswarm.registry import MODELS, model_class

PAGES = {
    str(page.relative_to(ROOT)): page.read_text(encoding="utf-8")
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
# Their commands are how their figures were made, and take up to hours.
REPORTS = ("docs/performance.md", "docs/reproduction.md")
PAGES_OF_MODELS = {
    "flock": ("docs/flock", "docs/steering.md", "docs/mimic.md"),
    "pso": ("docs/optimising.md",),
}
# These install, submit or benchmark, which other tests do.
OTHER_PROGRAMS = ("python", "pip", "scripts/", "sbatch", "scancel", "srun", "cmake", "ctest")
BLOCK = re.compile(r"(?:as\s`(\S+)`:\n\n)?^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
INVOCATION = re.compile(r"(?:mpiexec -n \d+ )?hpcswarm (.*)")


@pytest.fixture(autouse=True)
def _example_model(monkeypatch):
    """As after `pip install ./examples/pursuit`."""
    monkeypatch.syspath_prepend(ROOT / "examples/pursuit")
    monkeypatch.setitem(MODELS, "pursuit", "pursuit:Pursuit")


def examples(page):
    """Each block's file name if it is to be saved, its language, and its text."""
    blocks = BLOCK.findall(PAGES[page])
    return [(name, language, text.replace("\\\n", "")) for name, language, text in blocks]


def prose(page):
    return BLOCK.sub("", PAGES[page])


def run_line(line):
    if found := INVOCATION.fullmatch(line):
        assert execute(shlex.split(found[1], comments=True)) == 0, line
    else:
        assert line.startswith(OTHER_PROGRAMS), f"cannot run {line}"


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "page",
    [
        page
        for page, text in PAGES.items()
        if re.search("```(sh|python|console)", text) and not page.startswith(REPORTS)
    ],
)
def test_the_examples_run_and_print_what_they_show(page, capsys):
    for name, language, text in examples(page):
        if name:
            Path(name).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, f"<{page}>", "exec"), {"__name__": "__main__"})
        elif language == "sh":
            for line in filter(None, text.splitlines()):
                run_line(line)
        elif language == "console":
            for exchange in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                line, _, shown = exchange.partition("\n")
                capsys.readouterr()
                run_line(line)
                printed = capsys.readouterr().out
                flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
                assert doctest.OutputChecker().check_output(shown, printed, flags), printed


def all_commands(command):
    yield command
    for child in getattr(command, "commands", {}).values():
        yield from all_commands(child)


def flags_of(command):
    return {"--help", *(flag for option in command.params for flag in option.opts)}


def unknown_words(words, command):
    if isinstance(command, click.Group) and words and re.fullmatch("[a-z][a-z-]*", words[0]):
        child = command.commands.get(words[0])
        return unknown_words(words[1:], child) if child else words[:1]
    own = words[: words.index("--")] if "--" in words else words
    flags = [word.partition("=")[0] for word in own if word.startswith("--")]
    return [flag for flag in flags if flag not in flags_of(command)]


def test_the_commands_and_flags_that_pages_name_exist():
    root, unknown = program(), []
    known = set().union(*map(flags_of, all_commands(root)), ["--mpi", "--slow"])
    for page in PAGES:
        quoted = re.findall("`([^`]+)`", prose(page))
        lines = [line for _, _, text in examples(page) for line in text.splitlines()]
        for found in filter(None, map(INVOCATION.fullmatch, quoted + lines)):
            words = shlex.split(found[1], comments=True)
            unknown += [(page, found[0], word) for word in unknown_words(words, root)]
        # A report also names the flags of its scripts.
        if not page.startswith(REPORTS):
            flags = re.findall(r"`(--[a-z][\w-]*)", prose(page))
            unknown += [(page, flag) for flag in flags if flag not in known]
    assert unknown == []


@pytest.mark.parametrize("model", MODELS)
def test_a_models_pages_name_every_parameter_and_give_its_true_default(model):
    pages = PAGES_OF_MODELS.get(model, f"docs/{model}.md")
    text = "\n".join(prose(page) for page in PAGES if page.startswith(pages))
    fields = model_class(model).model_fields
    assert [name for name in fields if not re.search(f"`(--)?{name}`", text)] == []

    tables = "".join(re.findall(r"^\| Name \| Default \|.*\n((?:\|.*\n)+)", text, re.MULTILINE))
    rows = re.findall(r"^\| `(\w+)` \| (?:([\d.]+)|`(\w+)`) \|", tables, re.MULTILINE)
    assert rows
    for name, number, word in rows:
        # A default of None stands for one that follows from the other parameters.
        assert fields[name].default in (None, float(number) if number else word), name


def anchors(page):
    """What a repository host makes of the headings."""
    headings = re.findall("^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_and_their_anchors_lead_somewhere():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)(\S+?)\)", re.sub("`[^`]*`", "", prose(page))):
            name, _, anchor = link.partition("#")
            target = ((ROOT / page).parent / name).resolve() if name else ROOT / page
            if not target.exists() or (
                anchor and anchor not in anchors(str(target.relative_to(ROOT)))
            ):
                broken.append((page, link))
    assert broken == []


def test_the_files_that_pages_name_exist():
    paths = r"(?<![\w/.])(?:scripts|tests|jobs|examples|benchmarks|hpcswarm)/[\w/.-]*\w"
    named = {(page, path) for page, text in PAGES.items() for path in re.findall(paths, text)}
    assert [(page, path) for page, path in named if not (ROOT / path).exists()] == []


@pytest.mark.slow
def test_the_site_builds_without_warnings_and_loads_nothing_from_other_hosts():
    pytest.importorskip("sphinx", reason="needs the docs extra")
    options = ["--fail-on-warning", "--quiet", "--conf-dir", ROOT / "docs"]
    call([sys.executable, "-m", "sphinx", *options, ROOT, "site"], timeout=600)

    remote = r"""(?:\bsrc=|<link [^>]*href=|url\(|@import )["']?(?:https?:)?//"""
    files = [*Path("site").rglob("*.html"), *Path("site").rglob("*.css")]
    assert [file for file in files if re.search(remote, file.read_text(encoding="utf-8"))] == []

    front = Path("site/index.html").read_text(encoding="utf-8")
    menu = front.partition('class="sidebar-tree"')[2].partition("</aside>")[0]
    assert [page for page in PAGES if page.replace(".md", ".html") not in menu] == ["README.md"]
    generated = {"hpcswarm-sweep": "--vary", "parameters": "speed_change", "hpcswarm": "walltime"}
    for page, word in generated.items():
        assert word in Path(f"site/docs/reference/{page}.html").read_text(encoding="utf-8")
