"""What a source file imports, as it is written. `links/imports` finds the files.

A pattern finds each keyword, and the tree says whether it is code. That is far quicker than walking every node.
"""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from sitegraph.readers.text import lines_locator
from sitegraph.records.page import Link

type Sighting = tuple[str, int, int]
"""What is imported, and the bytes of the statement."""

_MAX_TEXT = 200
_MOST_IN_ONE_USE = 2000
_NOT_CODE = re.compile("comment|string|content|text")
_PYTHON = re.compile(rb"import\b")
_SCRIPT = re.compile(rb"""(?:from|import|require)\s*(?:\(\s*(?:/\*.{0,500}?\*/\s*)?)?["'`]([^"'`\n$]+)["'`]""")
_GO_PATH = re.compile(rb"""["`]([^"`\s]+)["`]""")
_INCLUDE = re.compile(rb"""#[ \t]*include[ \t]*("[^"\n]+|<[^>\n]+)[">]""")
_JVM = re.compile(rb"import\s+(?:static\s+)?([\w.`]+\*?)")
_RUBY = re.compile(rb"""(require_relative|require|autoload)[ (]+(?::\w+,\s*)?["']([^"'#\n]+)["']""")
_RUST = re.compile(
    rb"""(?:\#\[path\s*=\s*"([^"]+)"\]\s*(?:\#\[(?:[^\[\]]|\[[^\[\]]*\])*+\]\s*){0,20}+(?:pub\S*\s+)?)?"""
    rb"""\b(?:mod\s+(?:r\#)?(\w+)\s*;|use\s+([^;"]{1,9000});)"""
)
_RUST_NOISE = re.compile(r"//.*|\bas\s+\w+|r#")
_RUST_TOKEN = re.compile(r"[{},]|[\w$]+")


def read_imports(family: str, root: Node, source: bytes) -> list[Link]:
    links: dict[str, Link] = {}
    row = counted = 0
    for target, start, end in _FINDERS[family](root, source):
        if target not in links:
            row += source.count(b"\n", counted, start) - source.count(b"\n", start, counted)
            counted = start
            locator = lines_locator(row, row + source.count(b"\n", start, end))
            opening = source[max(source.rfind(b"\n", 0, start) + 1, start - _MAX_TEXT) : min(end, start + _MAX_TEXT)]
            links[target] = Link(target, " ".join(opening.decode(errors="ignore").split()), locator, False, family)
    return list(links.values())


def _in_code(pattern: re.Pattern[bytes], root: Node, source: bytes) -> Iterator[tuple[re.Match[bytes], Node]]:
    position = 0
    while match := pattern.search(source, position):
        # A match that starts in a string or a comment can run on into a real statement.
        position = match.start() + 1
        node = root.descendant_for_byte_range(match.start(), position)
        if node and node.start_byte == match.start() and not _NOT_CODE.search(node.type):
            position = match.end()
            yield match, node


def _text(node: Node | None) -> str:
    return "".join((node.text or b"").decode().split()) if node else ""


def _python(root: Node, source: bytes) -> Iterator[Sighting]:
    """`a.b` for a module, and `a.b:c` for a name from one, which may be a module itself."""
    for _, keyword in _in_code(_PYTHON, root, source):
        if keyword.type == "import" and (statement := keyword.parent) and statement.type.startswith("import_"):
            module = _text(statement.child_by_field_name("module_name"))
            nodes = statement.children_by_field_name("name")
            for name in [_text(node.child_by_field_name("name") or node) for node in nodes] or ["*"]:
                yield f"{module}:{name}" if module else name, statement.start_byte, statement.end_byte


def _script(root: Node, source: bytes) -> Iterator[Sighting]:
    for match, node in _in_code(_SCRIPT, root, source):
        if node.type in ("from", "import", "require") or (node.type == "identifier" and _text(node) == "require"):
            start = node.parent.start_byte if node.type == "from" and node.parent else match.start()
            yield match[1].decode(), start, match.end()


def _go(root: Node, source: bytes) -> Iterator[Sighting]:
    for declaration in root.named_children:
        if declaration.type == "import_declaration":
            for match in _GO_PATH.finditer(source, declaration.start_byte, declaration.end_byte):
                node = root.descendant_for_byte_range(match.start(), match.start() + 1)
                if node is not None and node.type != "comment":
                    yield match[1].decode(), *match.span()


def _c(root: Node, source: bytes) -> Iterator[Sighting]:
    """The opening quote or bracket is kept, as each has its own search path."""
    return ((match[1].decode(), *match.span()) for match, _ in _in_code(_INCLUDE, root, source))


def _jvm(root: Node, source: bytes) -> Iterator[Sighting]:
    for match, node in _in_code(_JVM, root, source):
        if node.type == "import":
            yield match[1].decode().replace("`", ""), *match.span()


def _ruby(root: Node, source: bytes) -> Iterator[Sighting]:
    for match, _ in _in_code(_RUBY, root, source):
        yield "./" * (match[1] == b"require_relative") + match[2].decode(), *match.span()


def _rust(root: Node, source: bytes) -> Iterator[Sighting]:
    """`mod a::b` for a module's file, `path x.rs` for one that is named, and else a path that is used.

    Macros such as `cfg_if!` hold both kinds of statement as mere tokens, so they are read from the text.
    """
    found = list(_in_code(_RUST, root, source))
    own_modules = {match[2].decode() for match, _ in found if match[2]}
    for match, node in found:
        inside = _inline_modules(node)
        if match[2]:
            declared = f"path {match[1].decode()}" if match[1] else f"mod {'::'.join([*inside, match[2].decode()])}"
            yield declared, *match.span()
            continue
        for steps in _used_paths(match[3].decode()):
            if steps[0] in ("self", "super") or (steps[0] in own_modules and not inside):
                steps = _from_the_file(inside, steps)
            yield "::".join(steps), *match.span()


def _inline_modules(node: Node) -> list[str]:
    names = []
    for ancestor in _ancestors(node):
        if ancestor.type == "mod_item" and ancestor.child_by_field_name("body"):
            names.append(_text(ancestor.child_by_field_name("name")))
    return names[::-1]


def _ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield (node := parent)


def _from_the_file(inside: list[str], steps: list[str]) -> list[str]:
    """A path from an inline module, as one from the file's own."""
    inside, steps = list(inside), [step for step in steps if step != "self"]
    while inside and steps[:1] == ["super"]:
        del inside[-1], steps[0]
    return ["self", *inside, *steps]


def _used_paths(tree: str) -> Iterator[list[str]]:
    """`a::{b, c::d}` gives `a::b` and `a::c::d`."""
    steps: list[str] = []
    depths = [0]
    is_open = False
    for token in [*_RUST_TOKEN.findall(_RUST_NOISE.sub("", tree))[:_MOST_IN_ONE_USE], ","]:
        if token == "{":
            depths.append(len(steps))
        elif token in ",}":
            if is_open and steps:
                yield [step for number, step in enumerate(steps) if step != "self" or not number]
            if token == "}" and len(depths) > 1:
                depths.pop()
            del steps[depths[-1] :]
        else:
            steps.append(token.removeprefix("$"))
        is_open = token not in "{,}"


_FINDERS: dict[str, Callable[[Node, bytes], Iterator[Sighting]]] = {
    "python": _python,
    "script": _script,
    "go": _go,
    "c": _c,
    "jvm": _jvm,
    "ruby": _ruby,
    "rust": _rust,
}
