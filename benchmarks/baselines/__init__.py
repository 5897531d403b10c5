"""The peers that speed ratios are measured against."""
