"""Reduction: the policies that choose what becomes canonical."""
