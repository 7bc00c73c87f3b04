#!/bin/bash
#SBATCH --job-name=hybrid
#SBATCH --nodes=4
#SBATCH --ntasks=16
#SBATCH --cpus-per-task=16
#SBATCH --mem-per-cpu=200M
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --output=%x-%j.log
#SBATCH --open-mode=append
#SBATCH --requeue

trap 'warned=1' USR1
# srun must speak the MPI library's protocol. Set SLURM_MPI_TYPE to choose one.
plugin=${SLURM_MPI_TYPE:-$(python3 -m hpcswarm doctor --srun-plugin)}
srun ${plugin:+"--mpi=$plugin"} --cpus-per-task="$SLURM_CPUS_PER_TASK" python3 -m hpcswarm flock --config hybrid.toml --resume &
launcher=$!

# SLURM warns this shell of the time limit, which ends the wait. The ranks then save and exit.
[ -n "$warned" ] || wait "$launcher"
status=$?
if [ -n "$warned" ]; then
    kill -USR1 "$launcher"
    for _ in $(seq 200); do
        kill -0 "$launcher" 2>/dev/null && sleep 1
    done
    status=75
    if ! kill -0 "$launcher" 2>/dev/null && wait "$launcher"; then status=0; fi
fi

if [ "$status" -eq 75 ] && [ $((SLURM_RESTART_COUNT + 1)) -lt 500 ]; then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
