"""Summaries, headlines and questions written by a T5 or mT5 checkpoint."""
