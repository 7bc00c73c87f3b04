"""The Vicsek model and its metric-free kinds (Charlesworth 2019, §2.4)."""
