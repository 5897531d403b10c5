"""A log that a database query returns."""
