"""Process-wide services of the dashboard's server."""
