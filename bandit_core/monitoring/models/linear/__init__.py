"""A mean reward that is linear in the row's features."""
