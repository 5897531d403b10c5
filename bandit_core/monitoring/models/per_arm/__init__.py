"""A separate linear model for each arm."""
