"""CriPS, the swarm that tunes itself (Erskine 2016, chapter 4 and appendices C and D)."""
