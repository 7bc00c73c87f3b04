import os

# Peers get one core too. These are read when a library loads.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

from benchmarks.command import main

main()
