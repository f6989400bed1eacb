"""Many spaces, one huge space, and many workers on one folder."""
