"""The dashboard: pages, charts, the player and exports."""
