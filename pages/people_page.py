"""People: your own account and, for an admin, everyone's."""

import streamlit as st

from langstate.ui import frame, people

st.header("People")
if not frame.workspace().accounts.exist():
    people.first_account()
    st.stop()

everyone, own = (
    st.columns([3, 2], gap="large") if frame.may("admin") else (None, st.container(width=480))
)
with own:
    people.own_account()
if everyone:
    with everyone:
        people.accounts()
        people.tokens()
