"""What the flock needs in three dimensions: pitching moves, spheres, and views of the sphere."""
