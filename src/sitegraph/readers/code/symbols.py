"""The definitions in a syntax tree. A function's body is never entered, which keeps the walk short."""

import re
from typing import NamedTuple

from tree_sitter import Node

from sitegraph.errors import PageError
from sitegraph.readers.code.grammars import Grammar, Role
from sitegraph.readers.comments import Comment, opening_paragraph

_LONGEST_SIGNATURE = 400
_LONGEST_NAME = 200
_NAME_FIELDS = ("name", "declarator", "left", "property")
_FUNCTION_VALUES = frozenset({"arrow_function", "function_expression", "generator_function", "class", "lambda"})
_UNFIELDED_BODIES = frozenset({"class_body", "enum_class_body", "function_body"})
_SIGNATURE_END = " \t\n:{;=\\,"
_ANNOTATIONS = re.compile(rb"(?:@[\w.:]+(?:\((?:[^()]|\([^()]*\))*\))?\s+(?!interface))*")
_QUALIFIED = re.compile(r"(.+)(?:::|\.)(?=.)")
_TYPE_NAME = re.compile(r"\b(\w++)\s*(?:[<\[].*)?\)?$", re.DOTALL)
_ARGUMENTS = re.compile(r"<[^<>]*>")
_is_name = re.compile(r"[~#$]?[^\W\d][\w$]*[?!=]?|operator\W.*|[-+*/<>=\[\]%]+").fullmatch
_C_KEYWORDS = frozenset({"if", "for", "while", "switch", "return", "sizeof", "else", "do", "void", "int"})


class Definition(NamedTuple):
    name: str
    scope: str
    """The types or modules around it, joined by dots."""
    name_row: int
    signature: str = ""
    """Empty for a name that is only to be found, and is no entity: a constant of C, a field or a prototype."""
    name_start: int = 0
    top_row: int = 0
    """Where its comment or its first decorator starts."""
    first_row: int = 0
    last_row: int = 0
    comment: Comment | None = None

    @property
    def full_name(self) -> str:
        return _joined(self.scope, self.name)


class _Lead(NamedTuple):
    """What stands directly before a definition, and belongs to it."""

    top_row: int
    next_row: int
    comment: tuple[int, int] | None
    """In bytes."""


def find_definitions(grammar: Grammar, root: Node, source: bytes) -> list[Definition]:
    walk = _Walk(grammar, source)
    try:
        walk.members(root, "", None)
    except RecursionError:
        raise PageError("too_deep", "its definitions are nested too deeply") from None
    return walk.found


class _Walk:
    def __init__(self, grammar: Grammar, source: bytes) -> None:
        self.found: list[Definition] = []
        self._role_of = grammar.roles.get
        self._family = grammar.family
        self._source = source

    def members(self, node: Node, scope: str, lead: _Lead | None, wrapper: Node | None = None) -> None:
        for child in node.named_children:
            role = self._role_of(child.type)
            if role is None:
                lead = lead if wrapper else None
                continue
            row = child.start_point[0]
            if lead and row > lead.next_row and (not wrapper or child.start_point[1] < wrapper.start_point[1]):
                lead = None
            if role in ("comment", "marker"):
                lead = self._lengthened(lead, child, role)
                continue
            if role == "wrapper":
                self.members(child, scope, lead or _Lead(row, row, None), wrapper or child)
            elif role == "group":
                self.members(child, scope, lead)
            elif role == "scope":
                if (body := child.child_by_field_name("body")) and (name := self._scope_name(child)):
                    self.members(body, _joined(scope, name), None)
            else:
                self._define(child, role, scope, lead, wrapper)
            lead = None

    def _lengthened(self, lead: _Lead | None, node: Node, role: Role) -> _Lead | None:
        (row, column), (last, end_column) = node.start_point, node.end_point
        next_row = last + bool(end_column)
        if role == "marker":
            return _Lead(lead.top_row if lead else row, next_row, lead and lead.comment)
        start = node.start_byte
        # A comment at the end of a line is about that line.
        if column and self._source[start - column : start].strip():
            return None
        if lead and lead.comment and not self._source.startswith(b"/*", start):
            return _Lead(lead.top_row, next_row, (lead.comment[0], node.end_byte))
        return _Lead(row, next_row, (start, node.end_byte))

    def _define(self, node: Node, role: Role, scope: str, lead: _Lead | None, wrapper: Node | None) -> None:
        if role == "declaration" and (inner := node.child_by_field_name("type")) and inner.child_by_field_name("body"):
            self._define(inner, "container", scope, lead, None)
        body = self._body(node)
        if (named := self._name_node(node)) is None:
            if role == "container" and body:
                self.members(body, scope, None)
            return
        if role == "container" and self._family == "c" and body is None:
            return
        outer, name = self._split_name(node, named)
        if len(name) > _LONGEST_NAME or not _is_name(name) or (self._family == "c" and name in _C_KEYWORDS):
            return
        scope = _joined(scope, outer) if outer else scope
        worth = self._worth(node, role, name, scope, lead)
        if worth == "name":
            self.found.append(Definition(name, scope, named.start_point[0]))
        elif worth == "symbol":
            self._add_symbol(node, named, name, scope, body, lead, wrapper)
        if role == "container" and (inside := node if self._family == "ruby" else body):
            self.members(inside, _joined(scope, name), None)

    def _worth(self, node: Node, role: Role, name: str, scope: str, lead: _Lead | None) -> str:
        """Whether it is a `symbol`, only a `name` to find, or nothing."""
        if role == "declaration":
            if node.type == "type_definition":
                return "symbol"
            if not self._is_prototype(node):
                return "" if scope or self._source.startswith(b"extern", node.start_byte) else "name"
            return "symbol" if lead and lead.comment else "name" if scope else ""
        if role != "value":
            return "symbol"
        if self._family == "c" or node.type.startswith("enum"):
            return "name"
        value = node.child_by_field_name("value") or node.child_by_field_name("right")
        if value is not None and value.type in _FUNCTION_VALUES:
            return "symbol"
        if node.type == "assignment_expression" or self._is_an_import(value):
            return ""
        if self._family == "ruby":
            return "symbol" if name[0].isupper() else ""
        return "symbol" if name.isupper() or not (scope or name.startswith("__")) else "name"

    def _is_an_import(self, value: Node | None) -> bool:
        return value is not None and self._source.startswith(b"require(", value.start_byte)

    def _add_symbol(
        self, node: Node, named: Node, name: str, scope: str, body: Node | None, lead: _Lead | None, outer: Node | None
    ) -> None:
        source, name_end = self._source, named.end_byte
        first_row, name_row = node.start_point[0], named.start_point[0]
        start = node.start_byte
        if outer is not None and outer.start_point[0] == first_row:
            start = outer.start_byte
        if source.startswith(b"@", start) and (annotations := _ANNOTATIONS.match(source, start, named.start_byte)):
            start = annotations.end()
        start = start if name_end - start < _LONGEST_SIGNATURE else named.start_byte
        end = self._signature_end(node, body, name_end)
        if end - start > _LONGEST_SIGNATURE:
            end = max(source.rfind(b" ", name_end, start + _LONGEST_SIGNATURE), name_end)
        before = source[start:name_end].decode()
        signature = before + source[name_end:end].decode().rstrip(_SIGNATURE_END)
        last_row = node.end_point[0] - (not node.end_point[1])
        comment = self._docstring(body) if self._family == "python" and body else None
        if comment is None and lead and lead.comment:
            written = source[lead.comment[0] : lead.comment[1]].decode()
            comment = opening_paragraph(written, lead.top_row)
        top_row = lead.top_row if lead else first_row
        self.found.append(
            Definition(name, scope, name_row, signature, before.rfind(name), top_row, first_row, last_row, comment)
        )

    def _signature_end(self, node: Node, body: Node | None, name_end: int) -> int:
        if body is not None and body.start_byte >= name_end and self._family != "ruby":
            before = body.prev_sibling
            while before is not None and before.is_extra:
                before = before.prev_sibling
            return max(before.end_byte, name_end) if before else body.start_byte
        if parameters := node.child_by_field_name("parameters"):
            return max(parameters.end_byte, name_end)
        if node.type in ("declaration", "field_declaration", "method_declaration") or "signature" in node.type:
            return node.end_byte
        line_end = self._source.find(b"\n", name_end, node.end_byte)
        return node.end_byte if line_end < 0 else line_end

    def _docstring(self, body: Node) -> Comment | None:
        first = body.named_child(0) if body.named_child_count else None
        if first is not None and first.type == "expression_statement":
            first = first.named_child(0)
        if first is None or first.type != "string" or first.named_child_count < 3:
            return None
        content = first.named_children[1]
        return opening_paragraph(self._text(content), content.start_point[0])

    def _body(self, node: Node) -> Node | None:
        if body := node.child_by_field_name("body"):
            return body
        if self._family == "script":
            value = node.child_by_field_name("value") or node.child_by_field_name("right")
            return value.child_by_field_name("body") if value else None
        if self._family == "jvm":
            return next((child for child in node.named_children if child.type in _UNFIELDED_BODIES), None)
        return None

    def _name_node(self, node: Node) -> Node | None:
        for field in _NAME_FIELDS:
            if named := node.child_by_field_name(field):
                break
        else:
            if self._family != "jvm":
                return None
            holder = next((child for child in node.named_children if child.type == "variable_declaration"), node)
            return next((child for child in holder.named_children if child.type == "identifier"), None)
        while named is not None and named.type.endswith("_declarator"):
            named = named.child_by_field_name("declarator") or next(reversed(named.named_children), None)
        return named

    def _split_name(self, node: Node, named: Node) -> tuple[str, str]:
        """The type that a definition outside it belongs to, and its own name."""
        written = self._text(named)
        if self._family == "go" and (receiver := node.child_by_field_name("receiver")):
            owner = _TYPE_NAME.search(self._text(receiver))
            return owner[1] if owner else "", written
        if written.isidentifier() or self._family == "python":
            return "", written
        if "operator" not in written:
            written = _ARGUMENTS.sub("", written)
        if not (qualified := _QUALIFIED.match(written)):
            return "", written
        steps = qualified[1].replace("::", ".").split(".")
        outer = ".".join(step for step in steps if step not in ("", "prototype", "module", "exports"))
        return outer, written[qualified.end() :].strip()

    def _scope_name(self, node: Node) -> str:
        named = node.child_by_field_name("name") or node.child_by_field_name("type")
        found = _TYPE_NAME.search(self._text(named).partition("<")[0]) if named else None
        return found[1] if found else ""

    def _is_prototype(self, node: Node) -> bool:
        inner = node.child_by_field_name("declarator")
        while inner is not None and inner.type != "function_declarator":
            inner = (
                inner.named_child(0)
                if inner.type == "reference_declarator"
                else inner.child_by_field_name("declarator")
            )
        name = inner and inner.child_by_field_name("declarator")
        return name is not None and name.type != "parenthesized_declarator"

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode()


def _joined(scope: str, name: str) -> str:
    return f"{scope}.{name}" if scope else name
