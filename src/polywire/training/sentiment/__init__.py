"""Recipes for sentiment: a classifier in three modes, and the built-in head."""
