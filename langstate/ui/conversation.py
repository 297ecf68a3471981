"""What the Extract page does with a message."""

import asyncio
from datetime import datetime
from uuid import uuid4

import streamlit as st

from langstate.errors import NotFound
from langstate.formation.choosing import STRONGER, mutators
from langstate.review.asking import next_request
from langstate.workspace import Project, demo
from langstate.workspace.extracting import ExtractReport, extract_session


def current_session(project: Project) -> str | None:
    """The one in the address, else the one last begun here; unless it has been deleted."""
    session = st.query_params.get("session") or st.session_state.get("talks", {}).get(project.name)
    try:
        return project.session(session).id if session else None
    except NotFound:
        return None


def start_over() -> None:
    st.session_state["talks"] = {}
    st.query_params.clear()


def samples(project: Project) -> dict[str, str]:
    """By the label of their button: the demo's own, or else the project's first sources."""
    if project.name == demo.REGISTRATIONS:
        return demo.sample_messages()
    sheets = (project.sheet(session.id) for session in project.sessions(limit=2))
    texts = (source.text for sheet in sheets for source in list(sheet.log.sources.values())[:1])
    return {f"Sample {number}": text for number, text in enumerate(texts, 1)}


def send(project: Project, session: str | None, message: str, names: list[str]) -> None:
    chosen, report = mutators(names), ExtractReport()
    request = next_request(project.sheet(session)) if session else None
    session = session or f"{datetime.now():%m%d-%H%M}-{uuid4().hex[:4]}"
    project.add_message(session, message)
    st.session_state.setdefault("talks", {})[project.name] = session
    asyncio.run(
        extract_session(project, session, chosen, report, request.field_id if request else None)
    )
    notices = [("error", problem) for problem in report.problems]
    if not (report.evidence or notices):
        reads = " ".join(f"“{mutator.id}” reads {mutator.reads}." for mutator in chosen)
        notices = [
            ("info", f"Nothing was found in that. {reads} {'' if 'llm' in names else STRONGER}")
        ]
    st.session_state["extract-notices"] = notices
