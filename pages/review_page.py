"""Review: the desk."""

import streamlit as st

from langstate.ui import desk, frame

desk.show(frame.workspace(), frame.current_project(), st.query_params.get("session"))
