"""Each command as an attribute of a module, which is where sphinx-click looks for one."""

from hpcswarm.cli.program import program

COMMANDS = program().commands
globals().update(COMMANDS)
