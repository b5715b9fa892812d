"""The time of a question on a generated database with very many distinct values."""

import random
import sqlite3
import statistics
import time
from contextlib import closing
from pathlib import Path

from retrieval import Settings, ground

_QUESTIONS = 120
_SYLLABLES = [onset + vowel + end for onset in "bcdfghklmnprstvz" for vowel in "aeiou" for end in ("", "n", "r")]
_COMMON = "red blue green black large small steel glass garden kitchen lamp table chair kettle pro mini set box".split()
_TABLES = """
    CREATE TABLE customer (id INTEGER PRIMARY KEY, full_name TEXT);
    CREATE TABLE product (id INTEGER PRIMARY KEY, title TEXT);
    CREATE TABLE purchase (reference TEXT, customer_id INT REFERENCES customer, product_id INT REFERENCES product);
"""


def time_questions(path: Path, count: int, settings: Settings) -> None:
    """Every question is new, so none is reused."""
    chance = random.Random(0)
    names, titles, references = _generate(path, count, chance)
    started = time.perf_counter()
    ground(path, "How many customers are there?", settings=settings)
    size = sum(file.stat().st_size for file in settings.home.rglob("values.sqlite")) / 1024**2
    print(f"{count:,} distinct values: indexed in {time.perf_counter() - started:.0f} s, to {size:.0f} MB")
    seconds, found = [], 0
    for number in range(_QUESTIONS):
        name, title, reference = chance.choice(names), chance.choice(titles), chance.choice(references)
        cut = chance.randrange(1, len(name) - 1)
        question, wanted = [
            (f"Which products did {name} buy most often?", name),
            (f"how many purchases has {name[:cut].lower()}{name[cut + 1 :].lower()} made since last year", name),
            (f"List the customers who bought the {title.lower()} and any large steel garden table.", title),
            (f"Who made the purchase {reference}, and what was the title of the product?", reference),
        ][number % 4]
        started = time.perf_counter()
        grounding = ground(path, question, settings=settings)
        seconds.append(time.perf_counter() - started)
        found += wanted in [value.value for value in grounding.values[:10]]
    median, high = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    print(f"A question: median {median * 1000:.0f} ms, p95 {high * 1000:.0f} ms, slowest {max(seconds) * 1000:.0f} ms")
    print(f"The value meant was in the first 10 for {found} of {_QUESTIONS}; a quarter had a typo")


def _generate(path: Path, count: int, chance: random.Random) -> tuple[list[str], list[str], list[str]]:
    """Names of rare words, titles of very common ones, and codes."""

    def word() -> str:
        return "".join(chance.choices(_SYLLABLES, k=chance.randint(2, 4))).title()

    names: set[str] = set()
    titles: set[str] = set()
    while len(names) < count // 2:
        names.add(f"{word()} {word()}")
    while len(titles) < count // 4:
        titles.add(" ".join([word(), *chance.sample(_COMMON, 3)]).title())
    references = [f"PX-{number:07}" for number in range(count - len(names) - len(titles))]
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(_TABLES)
        connection.executemany("INSERT INTO customer VALUES (?, ?)", enumerate(sorted(names)))
        connection.executemany("INSERT INTO product VALUES (?, ?)", enumerate(sorted(titles)))
        rows = ((code, chance.randrange(len(names)), chance.randrange(len(titles))) for code in references)
        connection.executemany("INSERT INTO purchase VALUES (?, ?, ?)", rows)
    return sorted(names), sorted(titles), references
