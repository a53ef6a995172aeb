"""For each language, the nodes of its tree-sitter grammar that define something, and those that enclose them."""

import re
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import Literal, cast

from tree_sitter import Language, Parser, Tree

from sitegraph.readers.media import SOURCE

type Role = Literal["comment", "function", "container", "value", "declaration", "scope", "wrapper", "group", "marker"]
"""A `container` is a symbol with others in its body, and a `scope` only names those in it. A `declaration` may be a
prototype. A `wrapper` shares its comment with what it holds, and a `group` does not. A `marker` stands between a
comment and its definition."""


@dataclass(frozen=True)
class Grammar:
    name: str
    family: str
    """Whose rules its imports follow."""
    roles: dict[str, Role]
    loader: tuple[str, str] = ("", "language")

    def parse(self, source: bytes) -> Tree:
        return _parser(self.loader[0] or self.name, self.loader[1]).parse(source)


@cache
def _parser(package: str, function: str) -> Parser:
    return Parser(Language(getattr(import_module(f"tree_sitter_{package}"), function)()))


def _roles(**types: str) -> dict[str, Role]:
    """What the parser could not make sense of can still hold definitions."""
    listed: dict[str, Role] = {
        "ERROR": "group",
        **dict.fromkeys(("comment", "line_comment", "block_comment"), "comment"),
    }
    return listed | {node: cast("Role", role) for role, nodes in types.items() for node in nodes.split()}


_PYTHON = _roles(
    function="function_definition",
    container="class_definition",
    value="assignment type_alias_statement",
    wrapper="decorated_definition expression_statement",
    group="if_statement elif_clause else_clause try_statement except_clause block",
)
_SCRIPT = _roles(
    function="function_declaration generator_function_declaration method_definition function_signature "
    "method_signature abstract_method_signature enum_declaration type_alias_declaration",
    container="class_declaration abstract_class_declaration interface_declaration internal_module",
    value="variable_declarator assignment_expression public_field_definition field_definition",
    wrapper="export_statement lexical_declaration variable_declaration ambient_declaration expression_statement",
    marker="decorator",
)
_GO = _roles(
    function="function_declaration method_declaration type_spec type_alias const_spec var_spec",
    wrapper="type_declaration const_declaration var_declaration var_spec_list",
)
_RUST = _roles(
    function="function_item function_signature_item struct_item enum_item union_item type_item const_item "
    "static_item macro_definition",
    container="trait_item",
    scope="impl_item mod_item",
    group="foreign_mod_item declaration_list",
    marker="attribute_item",
)
_C = _roles(
    function="function_definition preproc_function_def",
    container="struct_specifier union_specifier enum_specifier class_specifier",
    value="preproc_def enumerator",
    declaration="declaration field_declaration type_definition",
    group="preproc_if preproc_ifdef preproc_else preproc_elif preproc_elifdef linkage_specification declaration_list",
)
_CPP = _C | _roles(
    function="alias_declaration concept_definition", wrapper="template_declaration", group="namespace_definition"
)
_JAVA = _roles(
    function="method_declaration constructor_declaration",
    container="class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
    value="variable_declarator enum_constant",
    wrapper="field_declaration constant_declaration",
    group="enum_body_declarations",
)
_KOTLIN = _roles(
    function="function_declaration type_alias",
    container="class_declaration object_declaration",
    value="property_declaration enum_entry",
    group="companion_object class_body",
)
_RUBY = _roles(
    function="method singleton_method",
    container="class module",
    value="assignment",
    group="body_statement singleton_class if then else unless",
)
_TYPESCRIPT = Grammar("typescript", "script", _SCRIPT, ("", "language_typescript"))
GRAMMARS = {
    "text/x-python": Grammar("python", "python", _PYTHON),
    "text/javascript": Grammar("javascript", "script", _SCRIPT),
    "text/x-typescript": _TYPESCRIPT,
    "text/x-tsx": replace(_TYPESCRIPT, loader=("", "language_tsx")),
    "text/x-go": Grammar("go", "go", _GO),
    "text/x-rust": Grammar("rust", "rust", _RUST),
    "text/x-c": Grammar("c", "c", _C),
    "text/x-c++": Grammar("cpp", "c", _CPP),
    "text/x-java": Grammar("java", "jvm", _JAVA),
    "text/x-kotlin": Grammar("kotlin", "jvm", _KOTLIN),
    "text/x-ruby": Grammar("ruby", "ruby", _RUBY),
}
_ONLY_CPP = re.compile(r"\n(?:namespace[ \w:]*+\s*\{|template ?<|class \w[^;\n{]*+\s*\{)")
_INCLUDE = re.compile(r'\n#include [<"]')
_INTERPRETER = re.compile(r"#!.*\b(python|node|ruby)")
_INTERPRETED = {"python": "text/x-python", "node": "text/javascript", "ruby": "text/x-ruby"}


def grammar_for(name: str, content_type: str, text: str) -> Grammar | None:
    """A header's name does not tell C from C++, and a script's does not tell its language."""
    if (content_type == "text/x-c" and _ONLY_CPP.search(text)) or ("." not in name and _INCLUDE.search(text)):
        content_type = "text/x-c++"
    elif content_type == SOURCE and (named := _INTERPRETER.match(text)):
        content_type = _INTERPRETED[named[1]]
    return GRAMMARS.get(content_type)
