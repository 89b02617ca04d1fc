"""The general figures. Each function turns results into a sketch, which `canvas` paints."""
