"""The run loop, sweeps, checkpoints and files, for all models alike."""
