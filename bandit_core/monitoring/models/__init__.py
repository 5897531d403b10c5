"""Reward models: the statistics, intervals and alarms of a log."""
