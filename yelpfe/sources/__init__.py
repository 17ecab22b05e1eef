"""From files to blocks, and from each block to Arrow tables in one schema. Nothing later knows the form."""
