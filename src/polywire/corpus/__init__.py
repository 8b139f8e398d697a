"""Cleaning a corpus as PolyNews was cleaned: values in, values out."""
