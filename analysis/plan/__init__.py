"""The regression plan: its terms and transformations, chosen from the exploring runs."""
