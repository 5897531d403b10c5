"""Heuristics that find, in columns without a role, rows that are not what the maths assumes."""
