"""A plan fitted to the confirming runs, and what it predicts."""
