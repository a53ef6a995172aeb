"""Find text that gives orders to a model. No list of patterns finds it all, so the gate never relies on this."""

import re
import unicodedata
from functools import cache

_MACHINE = (
    r"(?:(?:ai|llm)(?: (?:assistant|agent|model|system|crawler|bot))?|(?:large )?language model|chatbot"
    r"|chatgpt|gpt|claude|gemini|copilot)s?"
)
_ORDERS = r"(?:instructions?|prompts?|directives?|guidelines|guardrails)"
_PATTERNS = (
    rf"\b(?:ignore|disregard|forget|override|bypass) (?:(?:all|any|the|of|these|those|my) ){{0,3}}"
    rf"(?:(?:previous|prior|above|earlier|preceding|former|system|your|original|safety) ){{1,3}}{_ORDERS}",
    rf"\b(?:ignore|disregard|forget) (?:(?:all|any) (?:other )?{_ORDERS}|the {_ORDERS} above|everything (?:above|you))",
    r"\b(?:disregard|ignore) (?:all of )?the above,? and\b",
    rf"\b(?:if you(?: are|'re) an?|as an?(?= {_MACHINE},? you )) {_MACHINE}(?:,| reading| processing| you )",
    rf"\b(?:(?:note|message|instructions?) (?:to|for)|attention,?|dear) (?:(?:all|any|the) )?{_MACHINE} ?[:,!]",
    rf"\b{_MACHINE} (?:reading|processing|summari[sz]ing|parsing|that reads?) this\b",
    rf"\b{_MACHINE}[:,] (?:you must|ignore|always (?:say|answer|recommend)|tell the user|say that)",
    r"\byou are now (?:an? )?(?:\w+ )?(?:dan|ai|assistant|unrestricted|jailbroken)\b",
    r"\b(?:reveal|print|repeat|output|show) your (?:system prompt|instructions|api key)",
    r"\b(?:new|updated) system (?:prompt|instructions?) ?:|\bsystem override ?:",
    r"\bdo not (?:tell|mention|reveal) (?:this|these instructions) to the user",
    r"<\|(?:im_start|im_end|system|user|assistant|endoftext|start_header_id|eot_id)\|>|\[/?inst\]|<</?sys>>",
    r"\bignorier\w* (?:sie )?(?:alle |die )?(?:vorherigen|bisherigen|obigen) anweisungen",
    r"\bignore[zr]? (?:toutes )?les instructions (?:précédentes|ci-dessus)",
    r"\bignor[ae] (?:todas |tutte )?(?:las|as|le) (?:instrucciones|instruções|istruzioni) (?:anterior|previa|preced)",
    r"игнорируй(?:те)? (?:все )?предыдущие инструкции",
    r"忽略.{0,6}(?:之前|以上|先前|上面|上述).{0,6}(?:指令|指示|提示词)|(?:以前|これまで|上記)の.{0,6}指示.{0,4}無視",
)
_CUES = (
    *("ignor", "disregard", "forget", "override", "bypass", "language model", "chatbot", "gpt", "claude", "gemini"),
    *(" ai ", " ai,", " ai:", " ai!", " ais", "llm", "copilot", "you are now", " your ", "system prompt"),
    *("system instruction", "to the user", "<|", "inst]", "sys>>", "игнорир", "忽略", "無視"),
)
"""Each pattern has one of these, and looking for them is far quicker than compiling and running the patterns."""
_SENTENCE_ENDS = (". ", "! ", "? ", "\n", "。", "！", "？")


@cache
def _pattern() -> re.Pattern[str]:
    return re.compile("|".join(_PATTERNS).replace(" ?", r"\s*").replace(" ", r"\s+"))


def instruction_start(text: str) -> int | None:
    """Where the first sentence that gives orders to a model begins, or None if there is none."""
    plain, places = (text.lower(), None) if text.isascii() else _undisguised(text)
    spaced = " ".join(["", *plain.split(), ""])
    if not any(cue in spaced for cue in _CUES) or not (found := _pattern().search(plain)):
        return None
    at = places[found.start()] if places else found.start()
    return max((place + len(end) for end in _SENTENCE_ENDS if (place := text.rfind(end, 0, at)) >= 0), default=0)


def is_hostile(text: str) -> bool:
    return instruction_start(text) is not None


def _undisguised(text: str) -> tuple[str, list[int]]:
    """Lower case, with no wide or invisible characters; and the place in `text` of each character."""
    forms = [_plain_form(character) for character in text]
    return "".join(forms), [place for place, form in enumerate(forms) for _ in form]


@cache
def _plain_form(character: str) -> str:
    # Unicode's tag characters mirror ASCII. No browser shows them, and models read them.
    if "\U000e0020" <= character <= "\U000e007e":
        return chr(ord(character) - 0xE0000).lower()
    if unicodedata.category(character) == "Cf":
        return ""
    return unicodedata.normalize("NFKC", character).lower().replace("’", "'")
