"""A few algorithms on the same instances: ranks, tests, wins and losses, as papers report them."""
