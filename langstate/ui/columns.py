from collections.abc import Sequence
from langstate.formats.inputs import Input
def column_editor(given: Sequence[Input]) -> dict[str, str] | None:
    return None
