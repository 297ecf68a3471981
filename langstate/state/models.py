"""The pydantic models of the LangState specification."""

from typing import Any

from pydantic import BaseModel, Field, RootModel


class ValueConfidence(BaseModel):
    """A candidate value. A negative confidence is evidence against it."""

    value: Any
    confidence: float = Field(ge=-1.0, le=1.0)


class Inference(BaseModel):
    """Why a mutator believes what it does about a field."""

    content: str
    mutator_id: str | None = None
    message_id: str | None = None


class InterpretiveFieldState(BaseModel):
    """A field's candidates, and the latest inference about it."""

    inference: Inference | None = None
    values: list[ValueConfidence] = Field(default_factory=list)


class InterpretiveStateSchema(RootModel[dict[str, InterpretiveFieldState]]):
    """Paths, and what is believed of each."""


class CanonicalStateSchema(RootModel[dict[str, Any]]):
    """Paths, and the value of each."""
