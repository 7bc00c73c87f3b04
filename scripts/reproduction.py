"""Gather finished studies into docs/reproduction/, and write docs/reproduction.md from them.

    python scripts/reproduction.py               only write the page again
    python scripts/reproduction.py FOLDER ...    first gather what `hpcswarm reproduce` wrote there
    python scripts/reproduction.py --run 60      first run what is missing

`--run` takes each study without a result, and then at full size each one that needs at most so many
CPU-minutes, cheapest first. It gathers them one by one, and goes on if it is run again.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image
from reproduction_page import GATHERED, PAGE, ROOT, gathered, page

from hpcswarm.studies import catalogue, runner
from hpcswarm.studies.record import FILE_NAME, Record

WORK = ROOT / "build/studies"
MOST_PIXELS, COLOURS = (1100, 1400), 64


def gather(folder):
    """A folder's record and shrunken figures replace the study's earlier ones."""
    record = Record.model_validate_json((folder / FILE_NAME).read_bytes())
    earlier, target = gathered().get(record.study), GATHERED / record.study
    if earlier and earlier.full and not record.full:
        sys.exit(f"{target} has the full size: delete it first, if {folder} is to replace it")
    if target.exists():
        shutil.rmtree(target)
    target.mkdir(parents=True)
    for name in record.figures:
        picture = Image.open(folder / name).convert("RGB")
        picture.thumbnail(MOST_PIXELS, Image.Resampling.LANCZOS)
        picture.quantize(COLOURS, Image.Quantize.FASTOCTREE).save(target / name, optimize=True)
    shutil.copyfile(folder / FILE_NAME, target / FILE_NAME)


def missing(most_minutes):
    """The runs that are still to be made, as a study and whether it is at full size."""
    done = gathered()
    minutes = {study: catalogue.module_of(study).SIZE.minutes for study in catalogue.titles()}
    affordable = sorted((s for s in minutes if minutes[s] <= most_minutes), key=minutes.get)
    return [
        *((study, False) for study in minutes if study not in done and study not in affordable),
        *((study, True) for study in affordable if not (study in done and done[study].full)),
    ]


def run(study, full):
    """The folder of a finished study. Each has a process of its own, for its CPU time."""
    folder = WORK / runner.folder_of(study, full, None)
    if not (folder / "verdicts.csv").exists():
        words = ["reproduce", study, "--out", folder, *["--full"] * full]
        subprocess.run([sys.executable, "-m", "hpcswarm", *words], check=True)
    return folder


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--run", type=float, metavar="MINUTES")
    given = parser.parse_args()
    for folder in given.folders:
        gather(folder)
    PAGE.write_text(page(), encoding="utf-8")
    for study, full in missing(given.run) if given.run is not None else ():
        gather(run(study, full))
        PAGE.write_text(page(), encoding="utf-8")


if __name__ == "__main__":
    main()
