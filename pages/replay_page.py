"""Replay: a session event by event, with belief and fact side by side."""

import streamlit as st

from langstate.review.history import account
from langstate.ui import frame, replay, text

frame.current_project()
st.header("Replay")
with st.container(horizontal=True):
    project = frame.project_picker()
    first = [listed.id for listed in project.sessions(limit=1)]
    named = st.query_params.get("session") or next(iter(first), "")
    session = st.text_input("Session", named, key=f"replay-{hash(project.name)}", width=300)
if not session:
    text.notice("info", "This project has no sessions yet.")
    st.stop()

sheet = project.sheet(session)
steps = sheet.log.steps
number = st.slider("Event", 0, len(steps), len(steps), key=f"event-{hash((project.name, session))}")
if number:
    step = steps[number - 1]
    when = step.time[:19].replace("T", " ")
    text.notice("info", f"{when} UTC · {step.actor or 'LangState'} {account(sheet, step)}")
replay.belief_and_fact(sheet.until(number), sheet.until(max(number - 1, 0)))
