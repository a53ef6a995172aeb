"""The words that pages use as labels, and the predicates and types that they stand for."""

import re
from collections.abc import Collection
from functools import lru_cache

LONGEST_LABEL = 40
LABEL_CLASS = re.compile(r"label|(?:^|[\s_-])(?:key|lbl|term)\b", re.IGNORECASE)
MULTILINE_PREDICATES = frozenset({"address", "opening_hours"})
_MOST_LABEL_WORDS = 5
_MOST_NAME_WORDS = 10

_SYNONYMS = {
    "actor": "actors|stars|starring|cast",
    "address": "addresses|postal address|mailing address|our address|visit us|adresse|anschrift|dirección|indirizzo",
    "alternate_name": "alias|aliases|also known as|aka|other names|nickname",
    "author": "authors|by|written by|posted by|writer|writers|autor|auteur|autore",
    "birth_date": "born|date of birth|birthdate|birthday|dob",
    "birth_place": "birthplace|place of birth",
    "brand": "brand name|make|marke|marque|marca",
    "category": "categories|filed under|kategorie",
    "color": "colour|colors|colours|farbe|couleur",
    "company": "company name|employer|hiring company|hiring organization|organization|organisation",
    "content_rating": "mpaa|mpaa rating|motion picture rating|age rating|certificate",
    "course_code": "course number|module code",
    "course_prerequisites": "prerequisite|prerequisites",
    "date_modified": "updated|updated on|last updated|last updated on|last modified|modified",
    "date_posted": "posted|posted on|posted date|post date|posting date",
    "date_published": "published|published on|publication date|publish date|pub date|date of publication",
    "default": "default value|defaults",
    "description": "meaning|purpose|summary|definition|explanation|beschreibung",
    "director": "directors|directed by|regie",
    "duration": "runtime|running time|run time|dauer",
    "editor": "editors|edited by",
    "email": "e mail|email address|e mail address|email us|mail",
    "employment_type": "employee type|contract type",
    "end_date": "ends|end",
    "fax_number": "fax|telefax",
    "founder": "founders|founded by",
    "founding_date": "founded|year founded|established",
    "fuel_efficiency": "fuel economy|mpg|gas mileage|fuel consumption",
    "genre": "genres",
    "in_language": "language|languages|sprache",
    "instructor": "instructors|teacher|teachers|taught by|lecturer|lecturers|tutor|professor",
    "isbn_10": "isbn10",
    "isbn_13": "isbn13",
    "job_title": "role|job role",
    "location": "locations|location s|job location|venue|where|ort|lieu",
    "manufacturer": "manufactured by|made by|mfr|mfg|hersteller",
    "mpn": "part number|manufacturer part number|mfr part|mfg part",
    "number_of_credits": "credits|credit hours|ects",
    "number_of_pages": "pages|page count",
    "opening_hours": "hours|hours of operation|business hours|opening times|öffnungszeiten",
    "organizer": "organiser|organized by|organised by|hosted by|host",
    "payment_accepted": "payment options|payment methods",
    "performer": "speaker|speakers|performers",
    "price": "our price|your price|sale price|cost|fee|preis|prix|precio|prezzo",
    "producer": "producers|produced by",
    "publisher": "published by|verlag|éditeur",
    "release_date": "released|release|in theaters",
    "serves_cuisine": "cuisine|cuisines|cuisine type|type of cuisine|food type",
    "sku": "item number|product code|article number|artikelnummer",
    "start_date": "starts|start|when|begins",
    "team": "current team|club",
    "teaches": "courses taught",
    "telephone": "phone|tel|phone number|telephone number|call|call us|mobile|telefon|téléphone|teléfono",
    "type": "data type",
    "url": "website|web site|web|homepage|home page|official site|official website",
    "vehicle_engine": "engine|engine type|engines|standard engine",
    "vehicle_transmission": "transmission",
    "version_added": "since|new in|added in|available since|introduced in",
}
_OWN_WORDS = (
    "availability capacity city country date deadline department depth dimensions ean edition format gtin height "
    "illustrator isbn length level list_price material model msrp nationality office position price_range room salary "
    "schedule series size source_code term time translator tuition upc version warranty weight width"
)
_PREDICATES = {word.replace("_", " "): word for word in (*_SYNONYMS, *_OWN_WORDS.split())} | {
    label: predicate for predicate, labels in _SYNONYMS.items() for label in labels.split("|")
}
KNOWN_PREDICATES = frozenset(_PREDICATES.values())

OBJECT_TYPES = {
    **dict.fromkeys(("actor", "author", "director", "editor", "founder", "illustrator", "instructor"), "Person"),
    **dict.fromkeys(("performer", "producer", "translator"), "Person"),
    **dict.fromkeys(("brand", "company", "department", "hiring_organization", "manufacturer"), "Organization"),
    **dict.fromkeys(("organizer", "publisher", "team", "works_for"), "Organization"),
    **dict.fromkeys(("category", "genre", "serves_cuisine"), "Topic"),
    **dict.fromkeys(("birth_place", "location"), "Place"),
    "teaches": "Course",
}
"""The predicates whose value names another thing, and that thing's type."""

PREDICATES_BY_TYPE = {
    ("JobPosting", "company"): "hiring_organization",
    ("JobPosting", "date"): "date_posted",
    ("JobPosting", "salary"): "base_salary",
    ("Person", "company"): "works_for",
    ("Person", "title"): "job_title",
    ("Event", "date"): "start_date",
    ("Document", "date"): "date_published",
    ("Course", "code"): "course_code",
}
"""Labels whose meaning depends on the type of their subject."""

_TYPE_SIGNS = {
    "Course": "course_code! course_prerequisites number_of_credits! instructor tuition term schedule level duration",
    "JobPosting": "employment_type! salary company location date_posted base_pay job_id",
    "Movie": "director actor content_rating duration genre",
    "Product": "isbn! isbn_10! isbn_13! sku! mpn! msrp! upc! ean! brand manufacturer price list_price vehicle_engine",
    "Person": "birth_date! birth_place! teaches! nationality job_title position team office office_hours email",
    "Event": "start_date date time location organizer performer",
    "Organization": "serves_cuisine! founding_date! founder opening_hours address telephone url",
}
_TYPE_WEIGHTS = {
    type: {sign.removesuffix("!"): 1 + sign.endswith("!") for sign in signs.split()}
    for type, signs in _TYPE_SIGNS.items()
}
"""How strongly a predicate points to a type. One marked `!` is enough alone, and the others count in pairs."""

_TYPE_NOUNS = {
    "Person": "person|people|staff|faculty|team|our team|teacher|instructor|speaker|author|player|member|employee",
    "Course": "course|program|programme",
    "Event": "event|upcoming event|workshop|webinar",
    "Product": "product|model",
    "Service": "service|our service",
    "Offer": "plan|pricing|package|tier",
    "Organization": "company|organization|organisation|department|partner|school",
    "Place": "place|city|country|location|venue|campus|branch",
}
_NOUN_TYPES = {noun: type for type, nouns in _TYPE_NOUNS.items() for noun in nouns.split("|")}

_NO_LABEL = re.compile(
    r"(?:notes?|nb|tips?|hints?|warning|caution|important|attention|remember|examples?|e g|i e|see|also|and|or|but|so"
    r"|step|figure|fig|table|listing|q|a|question|answer|edit|update|ps|p s|re|quote|reply|share|follow|sort|filter"
    r"|search|select|choose|enter|show|view|read|click|go|jump|next|previous|prev|back|you|your|we|i|it|this|that|these"
    r"|there|here|the|an|for|if|in|to|with|as|how|what|why|please|password|username|qty|quantity|https?|error|output"
    r"|input|usage|syntax|todo|related|more|pros?|cons?|disclaimer|disclosure|photo|image|tags?|comments?|was|now|get"
    r"|learn|overview|try|sign|log|add|buy|save|thanks|hi|hello|option \d|part \d|day \d|chapter)(?: |$)"
)
_LABEL_SHAPE = re.compile(r"[^\W\d_][\w /&'’.#%-]*(?:\([^()]*\))?")
_ASIDE = re.compile(r"\([^()]*\)|['’]s\b|[\u200b\xad]")
_WORD = re.compile(r"[^\W_]+")


@lru_cache(maxsize=8192)
def predicate_of(label: str) -> str:
    """A label in snake_case, or schema.org's word for it. Empty if the label has no letters."""
    key = _key(label)
    return _PREDICATES.get(key) or (key.replace(" ", "_") if key.strip("0123456789 ") else "")


@lru_cache(maxsize=8192)
def is_label(text: str) -> bool:
    """Whether a text could name a property, as against opening a sentence, a note or a form's field."""
    if len(text) > LONGEST_LABEL or not _LABEL_SHAPE.fullmatch(text):
        return False
    key = _key(text)
    if key in _PREDICATES:
        return True
    is_code = "_" in text or text[0].islower()
    return len(key) > 1 and not is_code and key.count(" ") < _MOST_LABEL_WORDS and not _NO_LABEL.match(key)


def is_known(label: str) -> bool:
    return len(label) <= LONGEST_LABEL and predicate_of(label) in KNOWN_PREDICATES


def reads_as_headline(text: str) -> bool:
    """As against the name of a person, a firm or an office, in which only short words have no capital."""
    words = text.split()
    return len(words) > _MOST_NAME_WORDS or sum(word.islower() and len(word) > 3 for word in words) > 1


def type_shown_by(predicates: Collection[str]) -> str | None:
    """The type of a thing that has these properties, if they point to one."""
    scores = {
        type: sum(weight for sign, weight in weights.items() if sign in predicates)
        for type, weights in _TYPE_WEIGHTS.items()
    }
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= 2 else None


def type_named_by(label: str) -> str | None:
    """The type of the things that are listed under a heading such as "Courses" or "Staff"."""
    key = _key(label).removesuffix(" name")
    return _NOUN_TYPES.get(key) or _NOUN_TYPES.get(key.removesuffix("s"))


def _key(label: str) -> str:
    return " ".join(_WORD.findall(_ASIDE.sub("", label).lower()))
