"""The analyses: they take tables and return tables, know no solver and write no file."""
