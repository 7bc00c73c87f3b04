"""The stability and performance of particle swarms (Erskine 2016, chapter 3)."""
