"""The LangState loop: form, reduce, and ask, until the required fields are resolved."""

import inspect
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self
from uuid import uuid4

from langstate.errors import Conflict, InvalidInput, LangStateError
from langstate.formation.choosing import mutators
from langstate.formation.mutator import BaseMutator
from langstate.review import states
from langstate.review.asking import InteractionRequest, next_request, options_for
from langstate.review.sheet import Sheet
from langstate.state.canonical import CanonicalState
from langstate.state.evidence import Record
from langstate.state.interpretive import InterpretiveState
from langstate.state.values import Value, identity
from langstate.workspace.configuring import Changes, SchemaSource
from langstate.workspace.extracting import ExtractReport, extract_session
from langstate.workspace.workspace import Workspace


@dataclass(frozen=True)
class AgentInput:
    input_type: Literal["text", "selection", "confirmation"]
    value: Value
    field_id: str | None = None

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls("text", text)

    @classmethod
    def from_selection(cls, selection: Value, field_id: str | None = None) -> Self:
        return cls("selection", selection, field_id)

    @classmethod
    def from_confirmation(cls, field_id: str, confirmed: bool) -> Self:
        return cls("confirmation", confirmed, field_id)


@dataclass
class ActionResultData:
    state: InterpretiveState
    canonical_state: CanonicalState
    success: bool
    action_data: Value  # canonical state, nested
    metadata: dict[str, Any]


@dataclass
class LangStateConfig:
    """Without a `workspace`, all is in memory. A `schema` or `policy` becomes the project's."""

    schema: SchemaSource | None = None
    mutators: Sequence[str | BaseMutator] = ()
    policy: Any = None
    required_fields: Sequence[str] = ()  # else the schema's; without any, all that have candidates
    max_turns: int = 100
    max_retries: int = 3  # of one question
    on_complete: Callable[[ActionResultData], Any] | None = None  # plain or async
    workspace: Workspace | None = None
    project: str = "conversations"
    session_id: str = field(default_factory=lambda: uuid4().hex[:12])
    reviewer: str = "user"


class LangState:
    """A conversation is a session like any other: it can be reviewed, exported and replayed."""

    def __init__(self, config: LangStateConfig | None = None) -> None:
        self._config, self._ready = config or LangStateConfig(), False
        self._retries = 0

    async def initialize(self, config: LangStateConfig | None = None) -> None:
        """A stored session goes on from where it stands."""
        self._config = config = config or self._config
        self._project = (config.workspace or Workspace(":memory:")).project(
            config.project, create=True
        )
        changes: Changes = {"schema": config.schema} if config.schema else {}
        self._project.configure(
            **(changes | {"policy": config.policy} if config.policy else changes)
        )
        self._mutators, self._ready = mutators(config.mutators), True
        self._start(config.session_id)

    async def invoke(
        self, agent_input: AgentInput | None = None
    ) -> InteractionRequest | ActionResultData:
        """Without an input, only tell where things stand."""
        if not self._ready:
            await self.initialize()
        before, errors = self._outcome(), []
        if agent_input is None or (isinstance(before, ActionResultData) and not before.success):
            return before
        asked = before.field_id if isinstance(before, InteractionRequest) else None
        try:
            errors = await self._take(agent_input, asked)
        except (InvalidInput, Conflict) as error:
            errors = [str(error)]
        still = self._request()
        self._retries = self._retries + 1 if still and still == before else 0
        outcome = self._outcome()
        if isinstance(outcome, InteractionRequest):
            outcome.errors = errors
        elif outcome.success and self._config.on_complete:
            news = (
                not isinstance(before, ActionResultData)
                or before.action_data != outcome.action_data
            )
            if news and inspect.isawaitable(called := self._config.on_complete(outcome)):
                await called
        return outcome

    async def get_current_state(self) -> InterpretiveState:
        return states.interpretive(self._sheet())

    async def get_canonical_state(self) -> CanonicalState:
        return states.canonical(self._sheet())

    async def reset(self) -> None:
        """Start a new session. The old one keeps its history."""
        self._start(uuid4().hex[:12])

    def _start(self, session_id: str) -> None:
        self.session_id, self._retries = session_id, 0
        self._refused: set[tuple[str, Hashable]] = set()
        self._project.receive(Record(session_id))

    def _sheet(self) -> Sheet:
        if not self._ready:
            raise LangStateError("Call initialize() or invoke() first.")
        return self._project.sheet(self.session_id)

    async def _take(self, given: AgentInput, asked: str | None) -> list[str]:
        if given.input_type == "text":
            self._project.add_message(self.session_id, given.value)
            report = ExtractReport()
            await extract_session(self._project, self.session_id, self._mutators, report, asked)
            return report.problems
        if not (path := given.field_id or asked):
            raise InvalidInput("Say which field the selection is for.")
        session, value = self._project.session(self.session_id), given.value
        if given.input_type == "confirmation":
            if not (options := self._options(path)):
                raise InvalidInput(f"{path} has no value to confirm.")
            value = options[0]
            if not given.value:
                self._refused.add((path, identity(value)))
                if session.fields[path].decision:
                    session.reopen(path, reviewer=self._config.reviewer)
                return []
        session.confirm(path, value, reviewer=self._config.reviewer)
        return []

    def _options(self, path: str) -> list[Value]:
        sheet = self._sheet()
        return options_for(sheet.field(sheet.positions.key(path)), self._refused)

    def _request(self) -> InteractionRequest | None:
        """None once the required fields are resolved, and nothing is in doubt."""
        sheet, named = self._sheet(), self._config.required_fields
        required = [sheet.field(sheet.positions.key(path)) for path in named]
        unresolved = any(f.value is None for f in required) or (
            not named and any(f.lacking for f in sheet.fields.values())
        )
        sound = not (
            sheet.violations
            or any(f.doubt for f in sheet.decided)
            or any(c.state == "broken" for c in sheet.checks)
        )
        if (named or sheet.layout.required) and sound and not unresolved:
            return None
        return next_request(sheet, named, self._refused)

    def _outcome(self) -> InteractionRequest | ActionResultData:
        sheet, request, config = self._sheet(), self._request(), self._config
        turns = (
            len(sheet.log.sources)
            + sum(bool(step.actor) for step in sheet.log.steps)
            + len(self._refused)
        )
        limit = (
            "max_turns"
            if turns >= config.max_turns
            else "max_retries"
            if self._retries > config.max_retries
            else None
        )
        if request and not limit:
            return request
        metadata: dict[str, Any] = {"session_id": self.session_id, "turns": turns}
        if request:
            metadata |= {"stopped_by": limit, "pending_fields": request.pending_fields}
        return ActionResultData(
            states.interpretive(sheet), states.canonical(sheet), not request, sheet.data, metadata
        )
