"""What the benchmarks share."""

import subprocess
import sys
import time

from hpcswarm.parallel.launch import own_mpiexec

HPCSWARM = [sys.executable, "-m", "hpcswarm"]
MPIEXEC = own_mpiexec() or "mpiexec"

# A child's peak counts its parent's memory at the fork, so a small process starts it.
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def seconds(action):
    """The wall time of one call."""
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def fastest(action, budget=2.0):
    """The shortest time of at least three calls, and of as many as fit in the budget."""
    times = []
    while len(times) < 3 or sum(times) < budget:
        times.append(seconds(action))
    return min(times)


def peak_memory(command):
    """The most bytes that a command held, on Linux."""
    return 1024 * int(subprocess.check_output([sys.executable, "-c", _PEAK, *command]))
