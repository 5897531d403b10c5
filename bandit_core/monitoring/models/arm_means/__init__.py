"""One mean reward for each arm."""
