"""Small pieces that tests are built from."""

from hypothesis import strategies as st


def claim(path, value, confidence=None, by=None, **more):
    return {"path": path, "value": value, "confidence": confidence, "mutator_id": by, **more}


def statuses(session):
    return {path: field.status for path, field in session.fields.items()}


def record_of(required=(), **properties):
    """A closed object schema; a property may be given as just its type."""
    named = {k: {"type": v} if isinstance(v, str) else v for k, v in properties.items()}
    closed = {"type": "object", "additionalProperties": False}
    return {**closed, "properties": named, "required": list(required)}


def list_of(item):
    return {"type": "array", "items": item}


keys = st.text("a.\\*07é ", max_size=4) | st.text(max_size=3)
scalars = (
    st.none()
    | st.booleans()
    | st.integers(-(10**30), 10**30)
    | st.decimals(allow_nan=False, allow_infinity=False)
    | st.text(max_size=8)
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)
records = st.dictionaries(keys, values, max_size=4)
