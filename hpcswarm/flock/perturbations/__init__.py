"""What a flock is perturbed with: predators, obstacles, an arena, subgroups and leaders."""
