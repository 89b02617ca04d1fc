"""The three independent samples of instances in a study."""

EXPLORE = "explore"
"""Whatever is chosen by looking at costs is chosen on these instances."""
CONFIRM = "confirm"
"""These test what was chosen."""
VERIFY = "verify"
"""These check the advice and the ablation with real runs."""

SPLITS = (EXPLORE, CONFIRM, VERIFY)
