"""How right the extractors are, and how much can be accepted without a person."""
