"""The functions that `import heurlens` offers: DataFrames in, results out."""
