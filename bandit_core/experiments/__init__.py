"""Experiments over many seeds: an audit, a sweep and a comparison of the policies."""
