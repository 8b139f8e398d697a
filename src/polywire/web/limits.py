"""What one request may ask for. Beyond a size the answer is 413, and beyond a queue 429."""

MEGABYTE = 2**20

BODY_BYTES = 16 * MEGABYTE
UPLOAD_BYTES = 256 * MEGABYTE
"""For an owner's file: about 100,000 articles in full."""
STRANGER_BYTES = 16 * 1024
"""From someone who has not logged in."""

ITEMS = 1000
CLICKS = 10_000
HISTORY = 1000
EMBEDDING_INPUTS = 2048
"""OpenAI's own limit, which clients cut their batches to."""
TEXT_CHARACTERS = 200_000
ID_CHARACTERS = 2000
USER_CHARACTERS = 190
RESULTS_A_PAGE = 100

WAITING_ITEMS = 200_000
"""Stored but not yet encoded: about an hour's work for two cores."""
WAITING_EMBEDDINGS = 4 * EMBEDDING_INPUTS

LARGEST_NUMBER = 2**63 - 1
"""SQLite's."""
