"""What each column of somebody's table of runs is, as far as its name and its values tell."""
