"""The workshop: a task that needs what each member alone knows."""
