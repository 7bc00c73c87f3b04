"""`python -m hpcswarm` is the same program as `hpcswarm`."""

from hpcswarm.cli.main import main

main()
