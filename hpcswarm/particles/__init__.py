"""Self-propelled particles with short-range rules, and the neighbour search that they share."""
