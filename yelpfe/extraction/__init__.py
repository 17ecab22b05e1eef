"""The feature job: input files in, a store out."""
