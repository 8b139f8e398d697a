"""Feeds and pages over HTTP: politely, and only from addresses that the owner allows."""
