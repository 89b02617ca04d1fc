"""Runs made elsewhere: tables, and the logs of irace, SMAC and Optuna."""
