"""docs/reproduction.md, and the script that gathers its results."""

import importlib
import re
import shutil

import pytest
from PIL import Image
from support import ROOT

import hpcswarm
from hpcswarm.studies import catalogue


@pytest.fixture
def text(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return importlib.import_module("reproduction_page")


@pytest.fixture
def script(text, monkeypatch, tmp_path):
    """The script, with no results yet."""
    module = importlib.import_module("reproduction")
    for owner in (text, module):
        monkeypatch.setattr(owner, "GATHERED", tmp_path / "gathered")
    return module


def test_the_page_is_that_of_the_committed_results(text):
    is_current = text.PAGE.read_text(encoding="utf-8") == text.page()
    assert is_current, "run python scripts/reproduction.py"


def test_the_index_names_only_studies_and_skips_no_number(text):
    for groups in text.theses().values():
        items = []
        for group in groups:
            assert set(group.get("studies", [])) <= set(catalogue.titles())
            assert group.get("studies") or group["note"]
            numbers = re.findall(r"(\w)\.(\d+)", group["items"])
            items += [(group["items"][0], chapter, int(number)) for chapter, number in numbers]
        assert len(set(items)) == len(items)
        assert all((kind, chapter, max(n - 1, 1)) in items for kind, chapter, n in items)


def test_gathering_shrinks_figures_and_keeps_the_larger_size(script, text, tmp_path):
    study = "threat-approximation"
    record = hpcswarm.reproduce(study, full=True, out="full")
    assert (study, True) in script.missing(1) and (study, False) in script.missing(0)
    script.gather(tmp_path / "full")
    assert text.gathered() == {study: record}
    assert study not in dict(script.missing(1))
    assert Image.open(f"gathered/{study}/approximation.png").width == script.MOST_PIXELS[0]

    shutil.copytree("full", "default")
    smaller = record.model_copy(update={"full": False})
    (tmp_path / "default/result.json").write_text(smaller.model_dump_json())
    with pytest.raises(SystemExit, match="has the full size"):
        script.gather(tmp_path / "default")
    assert text.gathered() == {study: record}


def test_every_study_has_a_result_with_its_figures(text):
    records = text.gathered()
    assert sorted(records) == sorted(catalogue.titles()), (
        "run python scripts/reproduction.py --run 0"
    )
    for study, record in records.items():
        assert record.study == study and record.findings and record.sizes
        assert {path.name for path in (text.GATHERED / study).glob("*.png")} == set(record.figures)
