"""Transformations of row batches between a source and the monitor."""
