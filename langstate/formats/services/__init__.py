"""The output of other tools. Each module has `recognises(value)` and `read(value, ignored)`."""

from types import ModuleType

SERVICES: dict[str, ModuleType] = {}
