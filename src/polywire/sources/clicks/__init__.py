"""Click logs and their articles: MIND, xMIND, EB-NeRD, and a site's own tables."""
