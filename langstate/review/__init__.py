"""Review: events, their fold, and the commands that add to them. No storage."""
