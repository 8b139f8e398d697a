"""Metrics, and readers of benchmark sets."""
