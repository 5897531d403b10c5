"""Validated settings records, from which flags, query parameters and widgets are derived."""
