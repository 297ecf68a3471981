"""`Workspace`, `Project` and `Session`: the one way in, for the doors and for Python users."""

from langstate.workspace.project import Project
from langstate.workspace.session import Session
from langstate.workspace.workspace import Workspace

__all__ = ["Project", "Session", "Workspace"]
