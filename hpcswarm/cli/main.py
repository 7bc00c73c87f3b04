"""The entry point. Rank 0 runs the command, and any other ranks serve it."""

import atexit
import contextlib
import errno
import gc
import logging
import os
import sys
import time
import traceback
from typing import TYPE_CHECKING, NoReturn

import click

from hpcswarm.cli.program import program
from hpcswarm.errors import STOPPED_STATUS, InputError, Stopped
from hpcswarm.parallel import launch

if TYPE_CHECKING:
    from hpcswarm.parallel.team import Team

_FAILED, _BAD_INPUT, _INTERRUPTED = 1, 2, 130


def main() -> NoReturn:
    """Run the command in `sys.argv` and exit."""
    # Our own threads use the cores. Idle BLAS threads would spin on them at start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The collector would spend a third of a short run going over numba's and scipy's objects.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    logging.basicConfig(format="%(message)s")
    try:
        comm = launch.world()
    except InputError as error:
        if launch.current().rank:
            # The launcher ends all processes when one exits, so let the first one speak.
            time.sleep(3)
        else:
            _complain(str(error))
        sys.exit(_BAD_INPUT)
    if comm is None:
        sys.exit(execute(sys.argv[1:]))

    from hpcswarm.parallel.team import Team

    if comm.rank:
        sys.stdout = sys.stderr
    with contextlib.closing(Team(comm)) as team:
        sys.exit(team.lead(lambda: execute(sys.argv[1:], team)))


def execute(arguments: list[str], team: "Team | None" = None) -> int:
    """Run a command. Returns the exit status, having told the user of any failure."""
    group = program()
    try:
        with group.make_context("hpcswarm", arguments or ["--help"], obj=team) as context:
            return int(group.invoke(context) or 0)
    except click.exceptions.Exit as done:
        return done.exit_code
    except Stopped:
        return STOPPED_STATUS
    except SystemExit as error:
        _complain(f"your function called exit({error.code!r}): return a value instead")
    except click.ClickException as error:
        _complain(error.format_message())
        return _BAD_INPUT
    except InputError as error:
        _complain(str(error))
        return _BAD_INPUT
    except BrokenPipeError:
        # Whoever was reading has had enough. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        _complain(f"{error}" + ". Checkpoints are intact: make room, and resume." * is_full)
    except KeyboardInterrupt:
        # Threads may still be computing, and an ordinary exit would wait for them.
        _complain("interrupted")
        os._exit(_INTERRUPTED)
    except Exception:
        traceback.print_exc()
    return _FAILED


def _complain(message: str) -> None:
    click.echo(f"hpcswarm: {' '.join(message.splitlines())}", err=True)
