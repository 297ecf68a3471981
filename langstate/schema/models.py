"""A schema from a pydantic model."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, PydanticUserError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from langstate.errors import InvalidInput


class _Generator(GenerateJsonSchema):
    def decimal_schema(self, schema: core_schema.DecimalSchema) -> JsonSchemaValue:
        """Decimals are bare numbers here, where pydantic would also take text."""
        names = {
            "ge": "minimum",
            "le": "maximum",
            "gt": "exclusiveMinimum",
            "lt": "exclusiveMaximum",
        }
        given: dict[str, Any] = dict(schema)
        result = {"type": "number"} | {names[key]: given[key] for key in names if key in given}
        if "decimal_places" in given:
            result["multipleOf"] = 10 ** -given["decimal_places"]
        return result | ({"multipleOf": given["multiple_of"]} if "multiple_of" in given else {})


def document_of(model: type[BaseModel]) -> dict[str, Any]:
    try:
        return {"title": model.__name__, **model.model_json_schema(schema_generator=_Generator)}
    except PydanticUserError as error:
        raise InvalidInput(f"{model.__name__}: {error.message}") from None


def left_behind(model: type[BaseModel]) -> list[str]:
    """The checks that JSON Schema cannot say."""
    names = dict.fromkeys(_validators(model.__pydantic_core_schema__))
    return [f"{name} is not carried over: state it as a rule." for name in names]


def _validators(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        function = node.get("function")
        if callable(function) and not getattr(function, "__module__", "").startswith("pydantic"):
            yield f"The validator {getattr(function, '__qualname__', function)}"
        if isinstance(node.get("max_digits"), int):
            yield f"The limit max_digits={node['max_digits']}"
        node = [item for key, item in node.items() if key not in ("serialization", "metadata")]
    for item in node if isinstance(node, list | tuple) else ():
        yield from _validators(item)
