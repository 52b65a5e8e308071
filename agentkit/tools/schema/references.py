"""Resolve `$ref` within one schema document. Nothing is fetched."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, urljoin

from agentkit.errors import UsageError
from agentkit.tools.schema.keywords import DEFINITION_KEYWORDS, list_subschemas

_LEGACY_KEYWORDS = ("dependencies", "additionalItems")


class Reference(str):
    """The value of `$ref` in a normalised schema. It carries its target, so a subschema needs no root."""

    __slots__ = ("target",)
    target: Any

    @property
    def name(self) -> str:
        return self.rpartition("/")[2]


class Resolver:
    """Resolves JSON pointers, `$anchor`s and `$id`s.

    The `referencing` library assumes a valid schema of one draft; these documents are not normalised yet.
    """

    def __init__(self, root: Mapping[str, Any]) -> None:
        self._root = root
        self._base_uris: dict[int, str] = {}
        self._resources: dict[str, Any] = {"": root}
        self._anchors: dict[tuple[str, str], Any] = {}
        pending: list[tuple[Any, str]] = [(root, "")]
        while pending:
            node, base_uri = pending.pop()
            if isinstance(node, Mapping) and id(node) not in self._base_uris:
                base_uri = self._register_schema(node, base_uri)
                children = list_subschemas(node)
                for keyword in (*DEFINITION_KEYWORDS, *_LEGACY_KEYWORDS):
                    if isinstance(members := node.get(keyword), Mapping):
                        children += members.values()
                pending += ((child, base_uri) for child in children)

    def resolve_reference(self, schema: Mapping[str, Any]) -> Any:
        """Return the target of `schema["$ref"]`."""
        reference = schema["$ref"]
        base_uri = self._base_uris.get(id(schema), self._base_uris[id(self._root)])
        uri, fragment = _split_uri(base_uri, str(reference))
        if not isinstance(reference, str) or uri not in self._resources:
            raise UsageError(f"$ref {reference!r} must point into the same schema, as '#/$defs/name' does")
        if fragment[:1] not in ("", "/"):
            target = self._anchors.get((uri, fragment))
        elif (target := _resolve_pointer(self._resources[uri], fragment)) is None and reference[0] == "#":
            # Generators give subschemas an `$id` and still write pointers from the document's root.
            target = _resolve_pointer(self._root, fragment)
        if target is None:
            raise UsageError(f"$ref {reference!r} points at nothing")
        return target

    def _register_schema(self, schema: Mapping[str, Any], base_uri: str) -> str:
        """Index the schema's identifiers and return its base URI."""
        anchors = [schema.get("$anchor"), schema.get("$dynamicAnchor")]
        if isinstance(identifier := schema.get("$id"), str):
            base_uri, fragment = _split_uri(base_uri, identifier)
            self._resources.setdefault(base_uri, schema)
            anchors.append(fragment)  # Draft 7 writes an anchor as `"$id": "#name"`.
        for anchor in anchors:
            if isinstance(anchor, str):
                self._anchors.setdefault((base_uri, anchor), schema)
        self._base_uris[id(schema)] = base_uri
        return base_uri


def _split_uri(base_uri: str, reference: str) -> tuple[str, str]:
    """Return the absolute URI of `reference` and its decoded fragment."""
    uri, _, fragment = reference.partition("#")
    try:
        return urljoin(base_uri, uri), unquote(fragment)
    except ValueError:
        raise UsageError(f"{reference!r:.60} is not a URI") from None


def _resolve_pointer(node: Any, pointer: str) -> Any:
    try:
        for token in pointer.split("/")[1:]:
            node = node[int(token) if isinstance(node, list) else token.replace("~1", "/").replace("~0", "~")]
    except LookupError, TypeError, ValueError:
        return None
    return node
