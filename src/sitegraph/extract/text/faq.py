"""Questions with their answers."""

import re

from sitegraph.extract.text.reading import Reading
from sitegraph.records.claims import Mention, Quote
from sitegraph.structure.marks import opens_with_bold

_LONGEST_QUESTION = 200
_LONGEST_ANSWER = 600
_QUESTION_TAGS = frozenset({"dt", "summary", "button"})
_QUESTION_CLASS = re.compile(r"question|faq|accordion|toggle", re.IGNORECASE)
_FAQ = re.compile(r"\bFAQs?\b|(?:frequently asked|common) questions|questions (?:and|&) answers", re.IGNORECASE)
_PREFIX = re.compile(r"(?:[QA]\d*[:.]|\d+(?:\.\d+)*[.)]) ")


def read_faqs(reading: Reading, subject: Mention | None) -> None:
    """An article's headings ask questions too, so a heading counts only below a title or heading that says FAQ."""
    blocks = reading.blocks
    asked = [index for index, block in enumerate(blocks[:-1]) if block.text[-1] in "?？" and not block.chrome]
    if not asked:
        return
    headings = (index for index, block in enumerate(blocks) if block.kind == "heading" and _FAQ.search(block.text))
    opening = 0 if _FAQ.search(reading.page.title) else next(headings, len(blocks))
    for index in asked:
        block, after = blocks[index], blocks[index + 1]
        box = reading.boxes[block.box]
        if len(block.text) > _LONGEST_QUESTION or block.kind in ("code", "data"):
            continue
        # One word is no question, except in the scripts that have the wide mark and no spaces.
        if " " not in block.text and block.text[-1] == "?":
            continue
        is_marked = box.tag in _QUESTION_TAGS - {"button"} or _QUESTION_CLASS.search(box.classes)
        is_set_off = block.kind == "heading" or box.tag in _QUESTION_TAGS or opens_with_bold(block)
        is_answered = after.kind == "text" and not after.chrome and after.text[-1] not in "?？"
        if not (is_marked or (is_set_off and index > opening)) or not is_answered or after.linked > len(after.text) / 2:
            continue
        answer = _unnumbered(reading, index + 1)
        if len(answer.text) > _LONGEST_ANSWER:
            answer = reading.quote(index + 1, answer.start, after.text.rfind(". ", 0, _LONGEST_ANSWER) + 1)
        if not any(map(str.isalnum, answer.text)) or answer.text[-1] in ":»":
            continue
        question = _unnumbered(reading, index)
        faq = Mention("FAQ", question.text, context=subject.name if subject else "")
        reading.name(faq, question)
        reading.text(faq, "accepted_answer", answer)
        if subject is not None:
            reading.relate(subject, "has_part", faq, question)
        reading.take(index, index + 2)


def _unnumbered(reading: Reading, index: int) -> Quote:
    prefix = _PREFIX.match(reading.blocks[index].text)
    return reading.quote(index, prefix.end() if prefix else 0)
