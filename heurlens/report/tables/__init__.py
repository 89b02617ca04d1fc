"""The general tables."""
