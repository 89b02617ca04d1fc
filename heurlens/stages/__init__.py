"""Every stage of a study, declared once. Snakemake, the command and the Python functions all run these.

A stage imports heavy libraries inside its function, so that reading the declarations is quick.
"""
