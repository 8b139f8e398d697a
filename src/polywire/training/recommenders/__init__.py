"""The recommenders of the NaSE paper, and a learned blend of the default ranker's signals."""
