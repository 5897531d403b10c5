"""A log that consists of several files, which may rotate."""
