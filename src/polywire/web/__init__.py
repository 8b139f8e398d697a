"""The server: a reader for people and an API for programs, over one newsroom."""
