"""The comparisons that are tested, and their verdicts and sentences."""
