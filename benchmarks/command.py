"""The command. It measures the rows that the modules in `catalogue` declare."""

import contextlib
import tempfile

import click

from benchmarks.catalogue import TABLES
from benchmarks.tables import Flagged, Missing, Table, as_row, write_into_page


@click.command(epilog=f"Parts: {', '.join(TABLES)}.")
@click.argument("parts", nargs=-1, type=click.Choice(list(TABLES)), metavar="[PART]...")
@click.option("--match", default="", help="Measure only the rows whose names contain this.")
@click.option("--first", is_flag=True, help="Measure only the first row of each table.")
@click.option("--write", is_flag=True, help="Put each whole table into docs/performance.md.")
def main(parts: tuple[str, ...], match: str, first: bool, write: bool) -> None:
    """Time hpcswarm beside its peers, and list what is out of line. Run nothing else meanwhile.

    The peers come with the extra `benchmarks`. Rows that are measured in yardsticks need the
    variable YARDSTICK: the absolute path of a folder with tools/yardstick.py and flocks/.
    """
    remarks: list[str] = []
    for table in (TABLES[name] for name in parts or TABLES):
        click.echo(f"\n{table.head()}")
        names = [name for name in table.rows if match in name]
        lines = _measured(table, names[:1] if first else names, remarks)
        if write and len(lines) == len(table.rows):
            write_into_page(table, lines)
        elif write:
            remarks.append(f"Not written, since rows are missing: {table.name}")
    click.echo("\n" + "\n".join(remarks or ["Nothing is out of line."]))


def _measured(table: Table, names: list[str], remarks: list[str]) -> list[str]:
    lines = []
    for name in names:
        try:
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                cells = table.rows[name]()
        except (Missing, ModuleNotFoundError) as error:
            remarks.append(f"Left out: {name}: {error}")
            continue
        lines.append(as_row([name, *cells]))
        click.echo(lines[-1])
        remarks += [f"Out of line: {name}: {c.reason}" for c in cells if isinstance(c, Flagged)]
    return lines
