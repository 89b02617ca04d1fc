"""Runs the stages under Snakemake: rules, fingerprints, jobs and progress."""
