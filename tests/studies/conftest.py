from pathlib import Path

import pytest

import hpcswarm
from hpcswarm.studies import runner


@pytest.fixture
def carry_out(monkeypatch):
    """Run a study in a lab that shrinks it, and give its rows."""

    def rows_of(study, lab, full=False):
        monkeypatch.setattr(runner, "Lab", lab)
        record = hpcswarm.reproduce(study, full=full, out="study", threads=1)
        assert sorted(record.figures) == sorted(p.name for p in Path("study").glob("*.png")) != []
        assert len({row.claim for row in record.findings}) == len(record.findings)
        return record.findings

    return rows_of
