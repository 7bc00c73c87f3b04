"""Vector lanes, arc geometry, keyed random numbers, and the compiler's options and cache."""
