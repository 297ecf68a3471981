"""The entry point, for `langstate serve` and `streamlit run app.py` alike."""

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import Mount

from langstate.api import create_api
from langstate.api.guard import Guard
from langstate.ui import desk, frame


def main() -> None:
    frame.run()


app = st.App(
    main,
    routes=[Mount("/api/v1", create_api(frame.workspace())), *desk.routes()],
    middleware=[Middleware(Guard)],
)
