"""The only code that knows MPI or threads."""
