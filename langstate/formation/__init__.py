"""Formation: the mutators that turn input into evidence."""
