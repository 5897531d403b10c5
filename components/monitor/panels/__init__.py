"""The panels that only the board of a log has."""
