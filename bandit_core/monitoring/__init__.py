"""Monitoring a real log. docs/logs.md describes the API."""
