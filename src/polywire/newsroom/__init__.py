"""The live collection."""
