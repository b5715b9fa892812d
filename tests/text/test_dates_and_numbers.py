import pytest

from retrieval.text.dates import find_dates, read_date
from retrieval.text.numbers import find_amounts, read_amount

DATES = {
    "1966-03-12": ["12 March 1966", "March 12, 1966", "12th of March, 1966", "Mar. 12 1966", "1966-03-12", "12.3.1966"],
    "1966-03-25": ["25/03/1966", "3/25/1966", "25-Mar-1966", "1966/03/25", "1966-03-25T10:30:00Z"],
    "1966-03": ["March 1966", "MARCH, 1966", "1966-03"],
    "1966": ["1966", "c. 1966", "AD 1966", "05/03/1966"],
    "2023-Q2": ["Q2 2023", "2023 Q2", "2Q23", "Q2 FY23", "q2'23", "second quarter of fiscal year 2023", "2023-Q2"],
    "2023-H1": ["H1 2023", "first half of 2023"],
    "2023": ["FY23", "fiscal 2023", "financial year 2023"],
    "2022/2023": ["2022/23", "FY2022-23"],
    "1960/1969": ["1960s"],
    "1401/1500": ["15th century"],
    "-44-03-15": ["15 March 44 BC"],
    "814-01-28": ["28 January 814"],
    "742": ["c. 742", "742 CE"],
}
AMOUNTS = {
    "1200000000 $": ["$1.2 billion", "USD 1,200m", "US$1.2bn", "1.2 billion dollars", "$ 1,200,000,000"],
    "1250000": ["1,250,000", "1.250.000", "1 250 000", "1'250'000", "1250000", "1.25 million", "12,50,000"],
    "12.5 %": ["12.5%", "12,5 %", "12.5 per cent"],
    "-12.5 %": ["-12.5%", "−12.5 percent", "(12.5)%"],
    "-265 $": ["$(265)", "-$265", "$-265"],
    "1250.5 €": ["1.250,50 €", "€1,250.50"],
    "5 m": ["5 m", "5m", "five metres"],
    "2325": ["two thousand three hundred and twenty-five"],
    "1500 km": ["1500 km"],
}


def spellings(cases):
    return [(key, spelling) for key, spelled in cases.items() for spelling in spelled]


@pytest.mark.parametrize(("key", "spelling"), spellings(DATES))
def test_a_date_is_found_whole_in_any_spelling(key, spelling):
    text = f"It was {spelling}, they say."
    assert [(text[found.start : found.end], found.key) for found in find_dates(text)] == [(spelling, key)]
    assert find_amounts(text) == []


@pytest.mark.parametrize(("key", "spelling"), spellings(AMOUNTS))
def test_an_amount_is_found_whole_in_any_spelling(key, spelling):
    text = f"It was {spelling}, they say."
    assert [(text[found.start : found.end], found.key) for found in find_amounts(text)] == [(spelling, key)]


@pytest.mark.parametrize("text", ["$1999", "1500 km", "about 2000 soldiers", "KLM-1971", "3.1415", "1,966", "1966.5"])
def test_other_numbers_are_not_years(text):
    assert find_dates(text) == []


@pytest.mark.parametrize("text", ["COVID-19", "A320", "at 10:30", "version 1.2.3", "one of them", "someone", "3rd"])
def test_codes_are_not_amounts(text):
    assert find_amounts(text) == []


def test_ranges_give_both_ends():
    assert [found.key for found in find_dates("(12 May 1914–1918), 1939-1945")] == [
        "1914-05-12",
        "1918",
        "1939",
        "1945",
    ]
    assert [found.key for found in find_amounts("10-20% or two three-year terms")] == ["10", "20 %", "2", "3 years"]
    assert [found.key for found in find_amounts("Sales $ 1,200 $ 900")] == ["1200 $", "900 $"]


def test_dates_are_ordered_only_when_they_do_not_overlap():
    caesar, charlemagne, year, month = map(read_date, ["44 BC", "814", "1966", "in March 1966"])
    assert caesar.before(charlemagne)
    assert charlemagne.before(month)
    assert year.holds(month)
    assert not year.before(month)
    assert not month.before(year)
    assert read_date("c. 1450")[:3] == (0, 7, (1450, 1, 1))


def test_brackets_mean_a_loss_in_a_cell_but_not_in_a_sentence():
    assert read_amount(" (12.5%) ").key == find_amounts("(12.5%)")[0].key == "-12.5 %"
    assert [found.key for found in find_amounts("Few of them (12.5%) left.")] == ["12.5 %"]
    assert read_amount("12 apples") is None
