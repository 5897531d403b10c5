"""Downloadable files: offline HTML and CSV."""
