"""Amounts of money. An amount needs a currency's sign or code beside it."""

import re
import string
from collections.abc import Iterator
from functools import cache

from sitegraph.extract.values.hints import Hints
from sitegraph.extract.values.numbers import NUMBER, to_number
from sitegraph.records.claims import Value

_CODES = (
    "AED ARS AUD BDT BGN BHD BRL BYN CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HRK HUF IDR ILS INR ISK JOD JPY KES "
    "KRW KWD KZT LKR MAD MXN MYR NGN NOK NZD OMR PEN PKR PLN QAR RON RSD RUB SAR SEK SGD THB TND TRY TWD UAH USD "
    "VND ZAR"
)
_SPELLINGS = {
    "USD": "$ US$ US\xa0$",
    "EUR": "€ Euro euro Euros euros",
    "GBP": "£",
    "JPY": "¥ ￥ 円",
    "CNY": "元 RMB",
    "INR": "₹ Rs Rs.",
    "RUB": "₽ руб руб. р. Руб Руб. рублей",
    "UAH": "₴ грн грн.",
    "KRW": "₩ 원",
    "TRY": "₺ TL",
    "ILS": "₪",
    "VND": "₫ đ VNĐ",
    "THB": "฿ บาท",
    "PHP": "₱",
    "NGN": "₦",
    "KZT": "₸",
    "PLN": "zł",
    "CZK": "Kč",
    "HUF": "Ft",
    "RON": "lei Lei",
    "BGN": "лв лв.",
    "BRL": "R$",
    "AUD": "A$ AU$",
    "CAD": "C$ CA$ CDN$",
    "NZD": "NZ$",
    "HKD": "HK$",
    "SGD": "S$",
    "TWD": "NT$",
    "MXN": "MX$",
    "MYR": "RM",
    "IDR": "Rp Rp.",
    "KES": "KSh Ksh",
    "": "kr kr. Kr Kr.",
}
_FREE_WORDS = frozenset({"free", "free of charge", "no charge", "gratis", "gratuit", "gratuito", "kostenlos"})
_CURRENCIES = {code: code for code in _CODES.split()} | {
    sign.replace("\xa0", " "): code for code, signs in _SPELLINGS.items() for sign in signs.split(" ")
}
_DOLLARS = {region: f"{region}D" for region in ("AU", "CA", "NZ", "SG", "HK", "TW")}
_LOCAL_CURRENCIES = {
    "USD": _DOLLARS | {"MX": "MXN", "AR": "ARS", "CL": "CLP", "CO": "COP"},
    "JPY": {"CN": "CNY"},
    "INR": {"PK": "PKR", "LK": "LKR", "NP": "NPR"},
    "": {"SE": "SEK", "DK": "DKK", "NO": "NOK", "IS": "ISK"},
}
_SHARED_SIGNS = frozenset({"$", "¥", "￥", "Rs", "Rs.", "kr", "kr.", "Kr", "Kr."})
_THREE_DECIMALS = frozenset({"BHD", "JOD", "KWD", "OMR", "TND"})
_SCALES = {"k": 3, "thousand": 3, "m": 6, "million": 6, "b": 9, "bn": 9, "billion": 9, "trillion": 12}
_LETTER = "A-Za-zÀ-ɏА-я"
_NOT_LETTERS = (string.digits + string.punctuation).encode()
_KEEP_WORDS = bytes.maketrans(_NOT_LETTERS, b" " * len(_NOT_LETTERS))
_WORD_SIGNS = frozenset(sign.rstrip(".").encode() for sign in _CURRENCIES)
_SYMBOLS = "£¥￥€₹₽₴₩₺₪₫฿₱₦₸円元원\xa0"


@cache
def _pattern() -> re.Pattern[str]:
    sign = "|".join(map(re.escape, sorted(_CURRENCIES, key=len, reverse=True)))
    scale = r"(?P<scale>[kKMB]|bn|m| (?:thousand|[mb]illion|trillion))\b"
    return re.compile(
        rf"(?:(?<![{_LETTER}])|(?=[$£€]))(?P<before>{sign})(?:\s?[$£€])?\s?(?P<amount>{NUMBER}|\.[0-9]{{2}})"
        rf"(?![0-9]|[.,][0-9])(?:{scale}|[.,]-|\s?(?P<code>{_CODES.replace(' ', '|')})\b(?!\s?[$£€]?[0-9]))?"
        rf"|(?<![0-9.,{_LETTER}])(?P<number>{NUMBER})(?:[.,]-)?\s?(?P<after>{sign})(?![{_LETTER}0-9]|\.[0-9])"
    )


def currency_code(written: str, hints: Hints) -> str | None:
    """The ISO 4217 code for a currency's sign, name or code, if it is known."""
    code = _CURRENCIES.get(written)
    if code is None:
        return written.upper() if len(written) == 3 and written.isascii() and written.isalpha() else None
    return (_LOCAL_CURRENCIES[code].get(hints.region, code) if written in _SHARED_SIGNS else code) or None


def to_amount(digits: str, currency: str | None) -> int | float | None:
    """Money has two decimals at most, so three digits after a separator are thousands in any language."""
    groups_thousands = currency not in _THREE_DECIMALS and digits[-4:-3] == "."
    return to_number(digits, "," if groups_thousands else ".")


def parse_amount(text: str, currency: str | None, hints: Hints) -> Value | None:
    """The one amount in a text that is known to state a price, with or without a sign."""
    if re.fullmatch(NUMBER, text):
        # Markup writes decimals with a point, and some shops pad them: 12.000 is twelve dollars, or 12,000 pesos.
        amount = to_number(text) if currency in ("USD", "GBP") else to_amount(text, currency)
        return None if amount is None else Value(amount, text, "number", None, currency)
    prices = [price for _, _, price in find_prices(text[:200], hints)]
    if len({price.value for price in prices}) != 1:
        return None
    return Value(prices[0].value, prices[0].display, "number", None, currency) if currency else prices[0]


def has_price(text: str) -> bool:
    return _has_sign(text) and _pattern().search(text) is not None


def _has_sign(text: str) -> bool:
    """Looking for a currency is many times quicker than looking for a price, and most texts have none."""
    if "$" in text or (not text.isascii() and any(symbol in text for symbol in _SYMBOLS)):
        return True
    return not _WORD_SIGNS.isdisjoint(text.encode().translate(_KEEP_WORDS).split())


def parse_price(text: str, hints: Hints) -> Value | None:
    match = _pattern().fullmatch(text) if _has_sign(text) else None
    return _price(match, hints) if match else None


def find_prices(text: str, hints: Hints) -> Iterator[tuple[int, int, Value]]:
    """Each amount of money in a text, with its start and end."""
    if _has_sign(text):
        for match in _pattern().finditer(text):
            if price := _price(match, hints):
                yield match.start(), match.end(), price


def _price(match: re.Match[str], hints: Hints) -> Value | None:
    sign, digits = match["code"] or match["before"] or match["after"], match["amount"] or match["number"]
    currency = currency_code(sign, hints)
    # On a page that writes decimals with a point, $3.499 is the price of a gallon of fuel.
    exact = match["scale"] or (hints.decimal_mark == "." and currency in ("USD", "GBP"))
    amount = to_number(digits) if exact else to_amount(digits, currency)
    if amount is not None and match["scale"]:
        amount = to_number(f"{amount * 10 ** _SCALES[match['scale'].strip().lower()]:.2f}")
    return None if amount is None else Value(amount, match[0], "number", None if currency else sign, currency)


def means_free(text: str) -> bool:
    return len(text) < 16 and text.rstrip(".!").casefold() in _FREE_WORDS
