"""The Vicsek model: how each neighbour rule loses its order (Charlesworth 2019, §2.4)."""
