"""A config bound to real solvers and instances, and the runs that it asks for."""
