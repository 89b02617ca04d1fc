"""Comparisons of runs on the same instances, which hold whatever form the effects have."""
