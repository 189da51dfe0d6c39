"""Setting a model's polls beside the answers that real people gave."""
