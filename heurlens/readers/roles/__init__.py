"""Infers the role of each column in a user's table, from its name and its values."""
