"""Which setting to use on which instances, and what it gains."""
