"""Quality: how far the review has come, and how right the extractors are."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from langstate.ui import charts, frame, quality, text

frame.current_project()
st.html(charts.STYLE)
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.header("Quality")
    project = frame.project_picker()
frame.point_to_reviewed_demo(project)
if not project.progress().total:
    text.notice("info", "This project has no sessions yet. Import some, and review a few.")
    st.page_link(frame.page("import"), label="Import a file", icon=":material/arrow_forward:")
    st.stop()


def cards(*titles: str) -> list[DeltaGenerator]:
    columns = st.columns(len(titles), border=True)
    for column, title in zip(columns, titles, strict=True):
        column.subheader(title)
    return list(columns)


measured = project.quality()
figures = measured.figures
if measured.sampled:
    text.notice(
        "info",
        "Accuracy, confidence and corrections rest on a sample: "
        f"{measured.folded:,} of the {measured.reviewed:,} reviewed sessions.",
    )

left, right = cards("Progress", "Pace")
with left:
    quality.progress(project, measured)
with right:
    quality.pace(project, measured)

truth = (
    "An answer is a person’s decision on one field. What policies accepted never counts, and "
    "neither do bulk confirmations, which flatter the first candidate"
    + (f" ({figures.bulk:,} left out)." if figures.bulk else ".")
)
if not figures.overall.answers:
    text.notice("info", f"Accuracy shows here once people have given answers. {truth}")
    place = {"project": project.name}
    st.page_link(
        frame.page("review"),
        label="Start reviewing",
        icon=":material/arrow_forward:",
        query_params=place,
    )
    st.stop()
caveat = "People are asked about doubtful fields more often, so true accuracy may be higher."
text.html('<p class="ls-basis">{note}</p>', note=f"{truth} {caveat} Open a bar for its sessions.")

left, right = cards("Accuracy by extractor", "Accuracy by field")
with left:
    quality.extractors(project, figures)
with right:
    quality.fields(project, figures)

left, right = cards("Confidence and being right", "Most common corrections")
with left:
    quality.confidence(project, figures)
with right:
    quality.corrections(project, figures)

with cards("Error allowed and work left")[0]:
    quality.tradeoff(project)
