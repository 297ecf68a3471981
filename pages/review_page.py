"""Review: the desk."""

from langstate.ui import desk, frame

desk.show(frame.workspace(), frame.current_project())
