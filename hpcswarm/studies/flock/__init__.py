"""Studies of the flock (Charlesworth 2019, chapter 4)."""
