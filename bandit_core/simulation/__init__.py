"""Simulated runs: scenario, environment, policy and the compiled kernel."""
