"""From text to term counts and statistics. Knows nothing of files or Dask."""
