"""The feature store on disk, and views of it. Importing the package alone loads no numerical library."""
