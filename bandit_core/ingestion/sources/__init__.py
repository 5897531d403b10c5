"""One row source for each origin of rows."""
