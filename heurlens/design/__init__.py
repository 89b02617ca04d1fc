"""The study as typed, validated objects: distributions, conditions, seeds and sampling."""
