"""Briefs made of the sources' own sentences, each with its source."""
