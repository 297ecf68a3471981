"""Paths, values, evidence, the hypergraph and the two states."""
