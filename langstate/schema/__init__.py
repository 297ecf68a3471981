"""Schemas: fields, types, validation and rules."""
