"""The Tour page: a guided introduction."""
