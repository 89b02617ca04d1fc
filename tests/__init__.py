"""A regular package, so that it comes before any `tests` that a library installs."""
