"""What surrounds every page: the workspace, the navigation and the current project."""

from functools import cache
from pathlib import Path

import streamlit as st

from langstate import locations
from langstate.errors import LangStateError
from langstate.ui import desk, text
from langstate.workspace import Project, Workspace
from langstate.workspace.demo import load_demo, open_for_serving

_HERE = Path(__file__).parent
_PAGES = (
    "sessions",
    "review",
    "quality",
    "auto",
    "extract",
    "replay",
    "import",
    "export",
    "settings",
)
_TITLES = {"auto": "Auto-accept"}


@cache
def workspace() -> Workspace:
    return open_for_serving()


def page(name: str) -> Path:
    return locations.SITE / "pages" / f"{name}_page.py"


def run() -> None:
    st.set_page_config("LangState Review", str(_HERE / "icon.svg"), layout="wide")
    st.logo(str(_HERE / "logo.svg"), size="medium")
    st.html(_HERE / "pages.css")
    pages = [
        st.Page(
            page(name),
            title=_TITLES.get(name, name.title()),
            url_path=name,
            default=name == _PAGES[0],
        )
        for name in _PAGES
    ]
    chosen = st.navigation(pages, position="top")
    if chosen.url_path not in ("review", "extract"):
        desk.send_unsaved(workspace())
    try:
        chosen.run()
    except LangStateError as error:
        text.notice("error", str(error))


def current_project() -> Project:
    """The one in the address, else the one last used. Without any, the page ends in a welcome."""
    projects = {project.name: project for project in workspace().projects()}
    if not projects:
        _welcome()
    if named := st.query_params.get("project"):
        project = workspace().project(named)
    else:
        project = projects.get(st.session_state.get("project", "")) or next(iter(projects.values()))
    st.session_state["project"] = project.name
    return project


def choose_project(name: str) -> None:
    st.session_state["project"] = name
    st.query_params.clear()


def project_picker(width: int = 420) -> Project:
    project = current_project()
    st.session_state["picked"] = project.name
    st.selectbox(
        "Project",
        [each.name for each in workspace().projects()],
        key="picked",
        on_change=lambda: choose_project(st.session_state["picked"]),
        width=width,
    )
    return project


def _welcome() -> None:
    st.header("Nothing to review yet")
    st.markdown("Import what your extractors found, paste some text, or look around first.")
    with st.container(horizontal=True):
        if st.button("Import a file", type="primary"):
            st.switch_page(page("import"))
        if st.button("Start from text"):
            workspace().project("My texts", create=True)
            st.switch_page(page("extract"))
        st.button("Load the demo", on_click=load_demo, args=[workspace()])
    st.stop()
