"""The Monitor page: a real log."""
