"""Languages as vectors, and the clusters that they form."""
