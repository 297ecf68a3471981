"""Storage: all of the SQL."""
