"""One agent from within: temper, memory, thoughts, and the prompts that play it."""
