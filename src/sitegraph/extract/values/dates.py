"""Dates, held as ISO 8601 text. One that can be read in two ways is no date."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from functools import cache

from sitegraph.extract.values.hints import Hints
from sitegraph.records.claims import Value

# English, German, French, Spanish, Italian, Portuguese, Dutch and Russian.
_MONTH_NAMES = (
    "january jan januar jänner janvier janv enero gennaio janeiro januari января",
    "february feb februar février févr febrero febbraio fevereiro februari февраля",
    "march mar märz mars marzo março maart марта",
    "april apr avril avr abril aprile апреля",
    "may mai mayo maggio maio mei мая",
    "june jun juni juin junio giugno junho июня",
    "july jul juli juillet juil julio luglio julho июля",
    "august aug août agosto augustus августа",
    "september sep sept septembre septiembre settembre setembro сентября",
    "october oct oktober okt octobre octubre ottobre outubro октября",
    "november nov novembre noviembre novembro ноября",
    "december dec dezember dez décembre déc diciembre dicembre dezembro декабря",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_has_year = re.compile(r"[12][0-9]{3}").search


@cache
def _pattern() -> re.Pattern[str]:
    word, year, day = r"[^\W\d_]{3,10}", "[12][0-9]{3}", "[0-9]{1,2}"
    ordinal = r"(?:st|nd|rd|th|er|\.)?"
    time = r"[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,9})?)?(?:Z| ?[+-][0-9]{2}:?[0-9]{2})?"
    return re.compile(
        r"(?<![0-9A-Za-z./-])(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6}\.?,? )?(?:"
        rf"(?P<y1>{year})(?P<mark>[-/.])(?P<m1>{day})(?P=mark)(?P<d1>{day})(?P<time>{time})?"
        rf"|(?P<y2>{year}) ?[年년] ?(?P<m2>{day}) ?[月월] ?(?P<d2>{day}) ?[日일]"
        rf"|(?P<first>{day})(?P<sign>[-/.])(?P<second>{day})(?P=sign)(?P<y3>{year})"
        rf"|(?P<d4>{day}){ordinal}[ -](?:of |de )?(?P<m4>{word})\.?,?[ -](?:de )?(?P<y4>{year})"
        rf"|(?P<m5>{word})\.? (?:(?P<d5>{day}){ordinal},? )?(?P<y5>{year})(?! ?[年년])"
        r")(?![0-9A-Za-z]|[./-][0-9])"
    )


def parse_date(text: str, hints: Hints) -> Value | None:
    match = _pattern().fullmatch(text) if _has_year(text) else None
    return _date(match, hints) if match else None


def find_dates(text: str, hints: Hints) -> Iterator[tuple[int, int, Value]]:
    """Each date in a text, with its start and end."""
    if _has_year(text):
        for match in _pattern().finditer(text):
            if found := _date(match, hints):
                yield match.start(), match.end(), found


def _date(match: re.Match[str], hints: Hints) -> Value | None:
    year = int(match["y1"] or match["y2"] or match["y3"] or match["y4"] or match["y5"])
    if match["y3"]:
        day, month = int(match["first"]), int(match["second"])
        ambiguous = day <= 12 and month <= 12 and day != month
        if ambiguous and hints.day_first is None:
            return None
        if month > 12 or (ambiguous and not hints.day_first):
            day, month = month, day
    else:
        written = match["m1"] or match["m2"] or match["m4"] or match["m5"]
        month = int(written) if written.isdecimal() else _MONTHS.get(written.lower(), 0)
        day = int(match["d1"] or match["d2"] or match["d4"] or match["d5"] or 1)
    try:
        iso = date(year, month, day).isoformat()
        if match["time"]:
            iso = datetime.fromisoformat(f"{iso}T{match['time'][1:].replace(' ', '')}").isoformat(timespec="seconds")
    except ValueError:
        return None
    return Value(iso[:7] if match["m5"] and not match["d5"] else iso, match[0], "date")
