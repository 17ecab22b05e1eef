"""From files to blocks, and from each block to Arrow tables in one schema. Nothing later knows the form."""

from yelpfe.sources.blocks import Batch, Block, cut_blocks
from yelpfe.sources.discovery import InputFile, Inputs, discover
from yelpfe.sources.rejects import Reject

__all__ = ["Batch", "Block", "InputFile", "Inputs", "Reject", "cut_blocks", "discover"]
