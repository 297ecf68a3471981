import json
import subprocess
import sys
from decimal import Decimal
from uuid import UUID

import pytest
from hypothesis import given
from pydantic import ValidationError

from langstate import (
    DAH,
    CanonicalState,
    CanonicalStateSchema,
    Inference,
    InterpretiveFieldState,
    InterpretiveState,
    InterpretiveStateSchema,
    ValueConfidence,
)
from tests import samples


def test_parents_are_empty_fields():
    state = CanonicalState()
    state.set_field("host.name", "Ada")
    state.set_field("host.email", None)
    assert state.get_all_fields() == {"host": None, "host.name": "Ada", "host.email": None}
    assert state.get_filled_fields() == ["host.name"]
    assert state.get_empty_fields() == ["host", "host.email"]
    assert state.get_children("host") == ["host.name", "host.email"]
    assert state.is_complete()
    assert not state.is_complete(["host.name", "host.email"])
    assert CanonicalStateSchema(root=state.get_all_fields()).root["host.name"] == "Ada"


@pytest.mark.parametrize("value", [0, False, "", [], {}])
def test_a_falsy_value_fills_a_field(value):
    assert CanonicalState.from_nested({"a": value}).is_complete(["a"])


def test_removing_a_field_keeps_its_subtree_and_drops_its_edges():
    state = CanonicalState.from_nested({"a": {"b": 1}, "c": 2, "d": 3})
    state.add_dependency(["a", "c"], "d")
    assert state.remove_field("a")
    assert not state.remove_field("a")
    assert state.get_field("a.b") == 1
    assert state.get_dah().hyperedges() == []


def test_the_best_value_has_the_greatest_confidence_and_the_inference_is_the_latest():
    state = InterpretiveState()
    state.add_inference("name", Inference(content="first"))
    assert not state.is_complete()
    assert state.get_best_value("name") is None
    for value, confidence in [("A.", 0.4), ("Ada", 0.9), ("Bob", -1)]:
        state.add_value("name", ValueConfidence(value=value, confidence=confidence))
    state.add_inference("name", Inference(content="second", mutator_id="m"))
    assert state.get_best_value("name").value == "Ada"
    schema = InterpretiveStateSchema(root=state.get_all_fields())
    assert schema.root["name"].inference.content == "second"
    assert InterpretiveState.from_json(state.to_json()).get_all_fields() == schema.root


def test_the_models_have_exactly_the_specified_fields():
    assert set(InterpretiveFieldState.model_fields) == {"inference", "values"}
    assert set(ValueConfidence.model_fields) == {"value", "confidence"}
    for confidence in (1.01, -1.01, float("nan")):
        with pytest.raises(ValidationError):
            ValueConfidence(value=1, confidence=confidence)


def test_a_copy_shares_nothing_mutable():
    state = InterpretiveState()
    state.add_value("a", ValueConfidence(value=["x"], confidence=1))
    state.add_field_dependency("a", "b")
    before = state.to_json()
    twin = state.copy()
    assert twin.to_json() == before
    twin.get_best_value("a").value.append("y")
    twin.get_dah().hyperedges()[0].metadata["note"] = 1
    twin.add_field_dependency("b", "c")
    assert state.to_json() == before


@given(samples.records)
def test_json_reads_back(record):
    state = CanonicalState.from_nested(record)
    back = CanonicalState.from_json(state.to_json())
    assert back.get_all_fields() == state.get_all_fields()
    assert len(back.get_dah().hyperedges()) == len(state.get_dah().hyperedges())


def test_json_keeps_types_and_has_the_specified_shape():
    state = CanonicalState.from_nested({"a": {"n": 7, "d": Decimal("1.10"), "s": "7"}})
    graph = json.loads(state.to_json(), parse_float=Decimal)
    assert [node["value"] for node in graph["nodes"]] == [None, 7, Decimal("1.10"), "7"]
    assert (graph["node_count"], graph["hyperedge_count"]) == (4, 3)
    assert set(graph["hyperedges"][0]) == {"id", "sources", "target", "metadata"}
    assert len({UUID(item["id"]) for item in graph["nodes"] + graph["hyperedges"]}) == 7


def test_a_repeated_unmarked_parent_edge_reads_as_one_piece_of_structure():
    edge = {"id": "x", "sources": ["a"], "target": "a.b", "metadata": {}}
    nodes = [{"path": "a", "value": None}, {"path": "a.b", "value": "42"}]
    state = CanonicalState.from_json(json.dumps({"nodes": nodes, "hyperedges": [edge, edge]}))
    assert [each.structural for each in state.get_dah().hyperedges()] == [True]
    assert state.get_field("a.b") == "42"


def test_a_target_is_ready_when_all_sources_of_one_hyperedge_are_satisfied():
    dah = DAH()
    dah.add_hyperedge(["price", "count"], "total")
    dah.add_hyperedge(["invoice"], "total")
    assert dah.ready_nodes({"price"}) == {"count", "invoice"}
    assert "total" in dah.ready_nodes({"price", "count"})
    assert "total" in dah.ready_nodes({"invoice"})
    assert dah.ancestors("total") == {"price", "count", "invoice"}
    assert dah.descendants("price") == {"total"}
    assert dah.topological_order()[-1] == "total"


def test_a_parent_does_not_make_its_child_ready():
    state = CanonicalState()
    state.add_field_dependency("price", "order.total")
    assert "order.total" not in state.get_dah().ready_nodes({"order"})


@pytest.mark.parametrize(("sources", "target"), [(["new.x", "c"], "a"), (["b"], "b"), ([], "z")])
def test_a_cycle_or_no_sources_is_refused_and_changes_nothing(sources, target):
    state = CanonicalState()
    state.add_field_dependency("a.b", "c")
    before = state.to_json()
    for add in (state.add_dependency, state.get_dah().add_hyperedge):
        with pytest.raises(ValueError, match=r"cycle|source"):
            add(sources, target)
        assert state.to_json() == before


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys; from langstate import CanonicalState; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"streamlit", "pandas", "sqlite_utils"} & set(loaded)
