"""The Live page: one simulated run."""
