"""Studies of Swarm Chemistry (Erskine 2016, chapter 5)."""
