"""Reference entries: settings, options, functions and glossary terms, as documentation generators mark them up."""

import re

from sitegraph.extract.subject import after_numbering
from sitegraph.extract.text.definitions import read_definition
from sitegraph.extract.text.reading import LONGEST_VALUE, Reading
from sitegraph.records.claims import SYMBOL, Mention, Quote
from sitegraph.structure.entries import Entry
from sitegraph.structure.marks import has_break, has_code, opens_with_code

_TYPED_TERM = re.compile(
    r"([\w.-]+)(?:, [\w.-]+)* \((?!or |deprecated|optional|required|since|default)([a-z][\w ]{1,20})\)"
)
_CLASSIFIED_TERM = re.compile(r"([a-z][\w./-]*) [-:] ([\w ]{2,30})")
_OPTION = re.compile(r"--?(?:\[no-\])?[A-Za-z\d?][\w-]*")
_IDENTIFIER = re.compile(r"[\\$@]?[A-Za-z_][\w-]*(?:(?:\.|::)[\w<>*-]+)*")
_KEY_WORDS = re.compile(r"[A-Z_]+(?: [A-Z_]+)+")
is_distinctive = re.compile(r"\w(?:_|\.|::)[\w<]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}").search
"""Whether a name is spelt as no ordinary word is, and so means the same on any page."""
_is_site_wide = re.compile(r"[A-Z]+(?:_[A-Z\d]+)+|[a-z]\w+(?:\.[\w<>*-]+)+").fullmatch
_SPHINX_NAME = re.compile(
    r"(?:\0ssig-prename descclassname\0\0spre\0([\w.]+)\0/\0\0/\0)?\0ssig-name descname\0(?:\0s\w*\0)*([^\0]+)"
)
_DOXYGEN_NAME = re.compile(r"operator ?(?:\(\)|[^(]+)|[~\w]+")
_GLOSSARY = re.compile(r"glossar|acronym|terminology|definitions", re.IGNORECASE)
_FIELDS = {"Returns": "returns", "Return type": "return_type", "Type": "type", "Default": "default"}
"""Their case matters: a term `default` is one of the values that an option takes."""
_LONGEST_SIGNATURE = 300
_LONGEST_TERM = 60


class Reference:
    def __init__(self, reading: Reading, subject: Mention | None) -> None:
        self._reading = reading
        self._subject = subject
        self._is_symbol_page = subject is not None and subject.type == SYMBOL
        self._symbols: dict[int, Mention] = {}
        """The symbol that each term or heading names, by its block."""

    def read(self, heading: int | None) -> None:
        reading = self._reading
        if self._subject and self._is_symbol_page and heading is not None:
            self._read_purpose(self._subject, heading)
        for entry in reading.draft.entries:
            if not entry.head or reading.taken[entry.head[0]]:
                continue
            if not entry.body:
                # Some manuals put the text after the signature's list, and not inside it.
                if entry.kind == "term" and self._sphinx_name(entry.head[0]):
                    self._read_term(entry)
            elif entry.kind == "term":
                self._read_term(entry)
            elif entry.head[0] != heading:
                self._read_section(entry)

    def _read_purpose(self, subject: Mention, heading: int) -> None:
        """A manual page opens with its name, a dash and what it is for."""
        for index, block in enumerate(self._reading.blocks[heading : heading + 3], heading):
            name, dash, purpose = block.text.replace(" - ", " — ", 1).partition(" — ")
            if dash and name.endswith(subject.name) and len(purpose) <= LONGEST_VALUE:
                self._reading.text(subject, "description", self._reading.quote(index, len(name) + len(dash)))
                return

    def _read_term(self, entry: Entry) -> None:
        reading = self._reading
        if "descname" in reading.blocks[entry.head[0]].markup or self._sphinx_name(entry.head[0]):
            for index in entry.head:
                self._read_signature(entry, index)
        elif not self._read_code_term(entry) and not self._read_glossary_term(entry):
            if entry.path and entry.path[-1] in self._symbols:
                self._read_field(self._symbols[entry.path[-1]], entry)
            elif self._states_default(entry.body):
                # Whatever the term is, the default is its own, and not that of the page's subject.
                pass
            elif not entry.path or reading.blocks[entry.path[-1]].kind == "heading":
                # A plain term under a heading may be a label, which is for another reader.
                return
        self._take(entry)

    def _sphinx_name(self, index: int) -> str:
        """Older versions and some themes mark the name as plain code, and a function's anchor then gives it."""
        block = self._reading.blocks[index]
        if match := _SPHINX_NAME.search(block.markup):
            return (match[1] or "") + match[2].strip()
        path, _, name = self._reading.boxes[block.box].anchor.rpartition(".")
        written = block.text.partition("(")[0].rpartition(" ")[2] if path and "(" in block.text else ""
        return written if written.rpartition(".")[2] == name and name.isidentifier() and has_code(block) else ""

    def _read_signature(self, entry: Entry, index: int) -> None:
        """An object that Sphinx describes. Its anchor holds the full name, which tells namesakes apart."""
        reading = self._reading
        block = reading.blocks[index]
        name = self._sphinx_name(index)
        if not name or (start := _find_name(block.text, name)) < 0:
            return
        anchor = reading.boxes[block.box].anchor
        # An operation, such as `del d[key]`, is marked up like an object and is none.
        if not anchor and name[0] != "-" and block.text.startswith(f"{name} "):
            return
        if anchor.endswith(f".{name}"):
            context = anchor.removeprefix("c.").removesuffix(name).removesuffix(".")
        elif anchor == name or (index != entry.head[0] and not anchor and "." in name):
            context = ""
        elif index != entry.head[0] and (first := self._symbols.get(entry.head[0])):
            context = first.context
        else:
            context = self._scope(entry)
        symbol = Mention(SYMBOL, name, context=context)
        is_callable = "(" in block.text
        if symbol != self._symbols.get(entry.head[0]):
            self._define(symbol, reading.quote(index, start, start + len(name)), entry)
            # Terms that share a definition often each have a sentence of it, so it describes none of them alone.
            is_shared = any(name not in reading.blocks[other].text for other in entry.head[:3])
            read_definition(reading, symbol, entry.body, described=not is_shared, has_default=not is_callable)
        if is_callable and len(block.text) <= _LONGEST_SIGNATURE:
            reading.text(symbol, "signature", reading.quote(index, 0, len(block.text.removesuffix("[source]"))))

    def _read_code_term(self, entry: Entry) -> bool:
        """A setting, an option, a parameter or a value in a definition list."""
        reading = self._reading
        index = max(entry.head[:4], key=lambda at: reading.blocks[at].text.startswith("--"))
        block = reading.blocks[index]
        text = block.text
        if has_break(block) and text[0] != "-":
            breaks = (inline.start for inline in reading.inlines(index) if inline.kind == "break" and inline.start)
            text = text[: next(breaks, None)]
        is_code = opens_with_code(block)
        typed = _TYPED_TERM.fullmatch(text) if text[-1] == ")" else None
        classified = None if typed else _CLASSIFIED_TERM.fullmatch(text)
        if (typed := typed or classified) and (is_code or is_distinctive(typed[1]) or typed[2].isupper()):
            start, end = typed.span(1)
        elif text[0] == "-" and (option := main_option(text)):
            typed = None
            start, end = option
        elif (name := _KEY_WORDS.fullmatch(text) or _IDENTIFIER.match(text)) and (is_code or is_distinctive(name[0])):
            typed = None
            start, end = name.span()
            if end < len(text) and not (text[end] in "(=" or text[0] == "\\" or text[end : end + 2] in (" (", " =")):
                return False
            if not is_code and text[end : end + 1] == "(":
                return False
        else:
            return False
        quote = reading.quote(index, start, end)
        is_nested = bool(entry.path) and entry.path[-1] in self._symbols
        is_own = not self._is_symbol_page and not is_nested and is_distinctive(quote.text)
        is_site_wide = text[0] != "-" and (is_own or (_is_site_wide(quote.text) and not is_nested and not typed))
        symbol = Mention(SYMBOL, quote.text, context="" if is_site_wide else self._scope(entry))
        self._define(symbol, quote, entry)
        if typed:
            reading.text(symbol, "type", reading.quote(index, *typed.span(2)))
        is_shared = text != block.text or (len(entry.head) > 1 and (text[0] != "-" or len(entry.head) > 2))
        is_shared = is_shared or sum(reading.blocks[at].text.count("--") for at in entry.head[:4]) > 1
        has_default = not is_shared and (typed is not None or "(" not in text)
        read_definition(reading, symbol, entry.body, described=not is_shared, has_default=has_default)
        return True

    def _read_glossary_term(self, entry: Entry) -> bool:
        reading = self._reading
        block = reading.blocks[entry.head[0]]
        listing = reading.boxes[reading.boxes[block.box].parent]
        around = reading.blocks[entry.path[-1]].text[:_LONGEST_TERM] if entry.path else ""
        if len(block.text) > _LONGEST_TERM or not _GLOSSARY.search(f"{listing.classes} {reading.page.title} {around}"):
            return False
        if (description := reading.first_sentence(entry.body[0])) and not description.text.startswith("See "):
            term = Mention("Topic", block.text)
            self._define(term, reading.quote(entry.head[0]), entry)
            reading.text(term, "description", description)
        return True

    def _read_field(self, symbol: Mention, entry: Entry) -> None:
        """A field of an entry that is itself a term, such as Sphinx's "Return type" and Doxygen's "Returns"."""
        predicate = _FIELDS.get(self._reading.blocks[entry.head[0]].text.rstrip(":"))
        if predicate and (value := self._reading.first_sentence(entry.body[0])):
            self._reading.text(symbol, predicate, value)

    def _read_section(self, entry: Entry) -> None:
        """A heading that is an identifier, as in Markdown manuals, or one of Doxygen's members."""
        reading, index = self._reading, entry.head[0]
        block = reading.blocks[index]
        body = entry.body
        if block.text == "Detailed Description" and self._subject and self._is_symbol_page:
            body = [at for at in body if not reading.blocks[at].text.startswith("template<")]
            read_definition(reading, self._subject, body, described=True, has_default=False)
            return
        if reading.boxes[block.box].classes == "memtitle":
            if not (name := _DOXYGEN_NAME.match(block.text)):
                return
            context = self._subject.name if self._subject else ""
            parents = {at: reading.boxes[reading.boxes[reading.blocks[at].box].parent] for at in body}
            body = [at for at in body if parents[at].classes == "memdoc"]
            # A paragraph that comes after "Returns" or "Parameters" is a remark.
            described, has_default = bool(body) and parents[body[0]].first == body[0], False
        else:
            name = _IDENTIFIER.fullmatch(block.text, after_numbering(block.text))
            if not name or not ("_" in name[0] or has_code(block) or self._states_default(body)):
                return
            is_nested = bool(entry.path) and entry.path[-1] in self._symbols
            context = self._scope(entry) if is_nested or not is_distinctive(name[0]) else ""
            described = has_default = True
        symbol = Mention(SYMBOL, name[0], context=context)
        self._define(symbol, reading.quote(index, *name.span()), entry)
        read_definition(reading, symbol, body, described=described, has_default=has_default)
        self._take(entry)

    def _states_default(self, body: list[int]) -> bool:
        return any(self._reading.blocks[index].text[:8].lower() == "default:" for index in body)

    def _define(self, symbol: Mention, name: Quote, entry: Entry) -> None:
        self._symbols.setdefault(entry.head[0], symbol)
        parent = self._symbols.get(entry.path[-1], self._subject) if entry.path else self._subject
        if parent is None or parent.name == symbol.name:
            self._reading.name(symbol, name)
        else:
            self._reading.relate(parent, "defines", symbol, name)

    def _scope(self, entry: Entry) -> str:
        """What a local name is local to: the symbol around it, or else the page's subject and the section."""
        if entry.path and (parent := self._symbols.get(entry.path[-1])):
            return f"{parent.context} {parent.name}".lstrip()
        page = self._subject.name if self._subject else self._reading.page.title
        is_section = len(entry.path) > 1 and (not self._is_symbol_page or len(entry.path) > 2)
        return f"{page} {self._reading.blocks[entry.path[-1]].text[:_LONGEST_TERM]}" if is_section else page

    def _take(self, entry: Entry) -> None:
        taken = self._reading.taken
        for index in (*entry.head, *entry.body):
            taken[index] = 1


def main_option(text: str) -> tuple[int, int] | None:
    """Where the first long option of "-q, --quiet" is written, or else the first short one."""
    options = list(_OPTION.finditer(text))
    return next((option for option in options if option[0][1] == "-"), options[0]).span() if options else None


def _find_name(signature: str, name: str) -> int:
    """Where a name stands in its signature. A return type or a keyword before it may contain the same letters."""
    return signature.rfind(name, 0, max(signature.find("("), signature.find(name) + len(name)))
