import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegraph.extract.values import find_dates, find_prices, hints_for, parse_field, parse_value
from sitegraph.records.page import Page


def hints(language="und", url="https://shop.test/"):
    return hints_for(Page(url, url, "", language, [], [], []))


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("1.299,00 €", 1299, "EUR"),
        ("$1,299.00", 1299, "USD"),
        ("1.299 €", 1299, "EUR"),
        ("1 299,50 zł", 1299.5, "PLN"),
        ("CHF 1'299.90", 1299.9, "CHF"),
        ("₹1,29,999", 129999, "INR"),
        ("$19.99 CAD", 19.99, "CAD"),
        ("R$ 49,90", 49.9, "BRL"),
        ("$1.5 million", 1500000, "USD"),
        ("KWD 1.250", 1.25, "KWD"),
        ("1,980円", 1980, "JPY"),
    ],
)
def test_money(text, amount, currency):
    value = parse_value(text)
    assert (value.value, value.currency, value.display, value.kind) == (amount, currency, text, "number")


def test_a_shared_sign_takes_the_currency_of_the_page():
    assert parse_value("$5", hints("en-US", "https://shop.com.au/")).currency == "AUD"
    assert parse_value("199 kr", hints("sv")).currency == "SEK"
    assert (parse_value("199 kr").currency, parse_value("199 kr").unit) == (None, "kr")


@pytest.mark.parametrize(
    ("text", "language", "number", "unit"),
    [
        ("8 bytes", "en", 8, "bytes"),
        ("1.5kg", "en", 1.5, "kg"),
        ("-40 °C", "en", -40, "°C"),
        ("45%", "en", 45, "%"),
        ("1,299", "en", 1299, None),
        ("1,299", "de", 1.299, None),
        ("1.299", "de", 1299, None),
        ("0,125", "en", 0.125, None),
        ("0", "en", 0, None),
    ],
)
def test_quantities(text, language, number, unit):
    value = parse_value(text, hints(language))
    assert (value.value, value.unit, value.kind) == (number, unit, "number")


@pytest.mark.parametrize(
    ("text", "language", "iso"),
    [
        ("2024-03-04", "und", "2024-03-04"),
        ("2024-03-04T10:20:30.123Z", "und", "2024-03-04T10:20:30+00:00"),
        ("Monday, March 4th, 2024", "und", "2024-03-04"),
        ("4. März 2024", "de", "2024-03-04"),
        ("2024年3月4日", "ja", "2024-03-04"),
        ("March 2024", "en", "2024-03"),
        ("25/03/2024", "en-US", "2024-03-25"),
        ("03/04/2024", "en-US", "2024-03-04"),
        ("03/04/2024", "en-GB", "2024-04-03"),
    ],
)
def test_dates(text, language, iso):
    value = parse_value(text, hints(language))
    assert (value.value, value.kind, value.display) == (iso, "date", text)


@pytest.mark.parametrize(
    "text",
    [
        *("03/04/2024", "2024-02-30", "Windows 2000", "3.10", "1.2.3", "192.168.100.200", "00123", "+1 555 0100"),
        *("555-0100", "5550100123", "contact us", "NaN", "inf", "1e999", "1990s", "4K", "12 Monkeys", ""),
        "-99999999999999999999",
    ],
)
def test_what_is_uncertain_stays_text(text):
    assert parse_value(text, hints("en")).value == text


def test_booleans():
    assert [parse_value(text).value for text in ("Yes", "false")] == [True, False]


def test_a_code_stays_text_under_its_predicate():
    assert [parse_field(predicate, "90210").value for predicate in ("postal_code", "weight")] == ["90210", 90210]


def test_finders_give_spans():
    text = "Was $50.00, now $39.99 (35 €) for 2 until 4 March 2024."
    assert [text[start:end] for start, end, _ in find_prices(text, hints())] == ["$50.00", "$39.99", "35 €"]
    assert [(text[start:end], v.value) for start, end, v in find_dates(text, hints())] == [
        ("4 March 2024", "2024-03-04")
    ]


@given(st.text("0123456789.,' -$€kM/", max_size=30))
def test_any_value_can_be_stored(text):
    value = parse_value(text)
    assert value.display == text
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(value.value)) == value.value


def test_scientific_notation_needs_a_signed_exponent():
    assert [parse_value(text).value for text in ("9.8e-06", "1E5")] == [9.8e-06, "1E5"]


@pytest.mark.parametrize("text", ["更新日 2024年3月4日", "작성일 2024년 3월 4일"])
def test_a_label_before_a_year_is_not_taken_for_its_month(text):
    assert [date.value for _, _, date in find_dates(text, hints())] == ["2024-03-04"]


@pytest.mark.parametrize("text", ["20,00 EUR*", "Only 20 zł!", "[USD 20]", "20 CHF; or less"])
def test_a_currency_that_is_a_word_may_touch_punctuation(text):
    assert [price.value for _, _, price in find_prices(text, hints())] == [20]
