"""All tables, by name."""

from benchmarks import cores, engine, flock, futures, interfaces, particles, pso, swarms, threat
from benchmarks.tables import Table

TABLES = {
    table.name: table
    for module in (flock, particles, pso, futures, threat, swarms, cores, engine, interfaces)
    for table in vars(module).values()
    if isinstance(table, Table)
}
