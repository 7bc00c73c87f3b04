"""The text of docs/reproduction.md, from the gathered results and the studies' docstrings."""

import collections
import importlib
import inspect
import tomllib
from pathlib import Path

from hpcswarm.studies import catalogue
from hpcswarm.studies.record import FILE_NAME, Record

ROOT = Path(__file__).resolve().parent.parent
PAGE, GATHERED = ROOT / "docs/reproduction.md", ROOT / "docs/reproduction"
FAMILIES = ("flock", "futures", "threat", "vicsek", "pso", "crips", "chemistry")
VERDICTS = ("reproduces", "differs", "not comparable", "our result")

INTRODUCTION = """\
# What reproduces

This page holds each published claim that hpcswarm redoes, with our value and a verdict. The sources
are the theses of Charlesworth (Warwick, 2019) and Erskine (Edinburgh, 2016), and the last section
accounts for [each of their figures and tables](#every-figure-and-table).

```sh
hpcswarm reproduce flock-collapse                        # a minute or two on one core
mpiexec -n 16 hpcswarm reproduce flock-collapse --full   # run again, a stopped study goes on
```

A study writes its sweeps, its figures, `verdicts.csv` and `result.json` into a folder. `--full` is
the published size, where a study can reach it, and `--repeats N` narrows a noisy value.

| Verdict | Meaning |
|---|---|
| reproduces | Our value agrees, and would still agree two standard errors either way |
| **differs** | It does not agree, nor would it two standard errors either way |
| not comparable: too noisy at this size | Two standard errors could change the answer |
| not comparable: size not run | The claim is about a larger size than was run |
| not comparable: parameters unpublished | The value hangs on a parameter that we had to choose |
| our result | Nothing has been published to compare it with |

After ± comes the standard error; for a mean of few runs, Student's t widens the two. What a source
says of every run agrees if it holds in more than three runs of four. Tolerances are fixed before a
study is run, and its notes say what else was chosen after seeing results.

`python scripts/reproduction.py` writes this page from the results in `docs/reproduction/` and the
studies' docstrings. With `--run 60`, it first runs at full size each study that needs at most 60
CPU-minutes for that and has not had it."""


def gathered():
    """The committed results, by study."""
    paths = sorted(GATHERED.glob(f"*/{FILE_NAME}"))
    return {path.parent.name: Record.model_validate_json(path.read_bytes()) for path in paths}


def theses():
    """For each thesis, its figures and tables in groups."""
    return tomllib.loads((GATHERED / "figures.toml").read_text(encoding="utf-8"))


def page():
    records, families = gathered(), {family: [] for family in FAMILIES}
    for study in catalogue.titles():
        families[study.partition("-")[0]].append(study)
    studies = [study for members in families.values() for study in members]
    parts = [INTRODUCTION, "## Summary", _summary(studies, records)]
    for family, members in families.items():
        title, notes = _described(importlib.import_module(f"hpcswarm.studies.{family}"))
        parts += [f"## {title.removesuffix('.')}", notes]
        parts += [part for study in members for part in _section(study, records.get(study))]
    parts += ["## Every figure and table"]
    for thesis, groups in theses().items():
        parts += [f"### {thesis}", _table(["Item", "Shows", "Study"], map(_entry, groups))]
    return "\n\n".join(filter(None, parts)) + "\n"


def _summary(studies, records):
    rows, total = [], collections.Counter()
    for study in filter(records.get, studies):
        counts = collections.Counter(row.verdict for row in records[study].findings)
        total += counts
        rows.append([_link(study), _size(records[study]), *(counts[v] or "" for v in VERDICTS)])
    rows.append(["All", "", *(total[verdict] for verdict in VERDICTS)])
    return _table(["Study", "Size run", *map(str.capitalize, VERDICTS)], rows)


def _size(record):
    published = {True: "at least the published", False: "below the published", None: ""}
    words = ["full" if record.full else "default", published[record.is_published_size]]
    return ", ".join(filter(None, words))


def _section(study, record):
    module = catalogue.module_of(study)
    title, notes = _described(module)
    if record is None:
        return [f"### {study}", title, "It has not been run.", notes]
    size, parts = module.SIZE, collections.defaultdict(list)
    for name, words in record.sizes.items():
        parts[words].append(name)
    ran = "; ".join(
        f"{words} ({', '.join(names)})" if len(parts) > 1 else words
        for words, names in parts.items()
    )
    facts = [
        f"- Size run ({_size(record)}): {ran}.",
        size.published and f"- Published size: {size.published}.",
        f"- Seed {record.seed}, version {record.version}, "
        f"{_cpu_time(record.cpu_seconds / 60)} on {record.processor}."
        + f" `--full` needs about {_cpu_time(size.minutes)}."
        * (not record.full),
    ]
    rows = [
        [row.claim, row.agrees_if, row.ours, row.judgement.replace("differs", "**differs**")]
        for row in record.findings
    ]
    claims = _table(["Statistic", "Agrees if", "Ours", "Verdict"], rows).replace("+/-", "±")
    figures = [f"![{Path(name).stem}]({GATHERED.name}/{study}/{name})" for name in record.figures]
    return [f"### {study}", title, "\n".join(filter(None, facts)), claims, notes, *figures]


def _cpu_time(minutes):
    if minutes < 1:
        return f"{60 * minutes:.0f} CPU-seconds"
    return f"{minutes:.3g} CPU-minutes" if minutes < 120 else f"{minutes / 60:.0f} CPU-hours"


def _entry(group):
    answer = [", ".join(map(_link, group.get("studies", []))), group.get("note")]
    return [group["items"], group["shows"], ". ".join(filter(None, answer))]


def _described(module):
    title, _, notes = inspect.getdoc(module).partition("\n\n")
    return title, notes


def _link(study):
    return f"[{study}](#{study})"


def _table(header, rows):
    lines = [" | ".join(str(cell).replace("|", r"\|") for cell in row) for row in (header, *rows)]
    head, *body = (f"| {line} |" for line in lines)
    return "\n".join([head, "|---" * len(header) + "|", *body])
