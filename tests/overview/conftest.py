import pytest

from retrieval.settings import Settings
from retrieval.workbench import Workbench
from tests.support import write_book

WINTER = """
## Results

Harbour Ferries earned a net profit of $4.2 million. The fleet carried 81,000 passengers.
Nora Lindqvist is the chief executive.

## Risks

Winter storms may close the northern route for several days. Fog delays the morning crossing.

A strike by the dock workers would halt all sailings. The company keeps no reserve for such a strike.
"""
SPRING = """
## Results

Harbour Ferries earned a net profit of $5.6 million. The fleet carried 97,000 passengers.
Nora Lindqvist is the chief executive.

## Risks

Winter storms may close the northern and western routes for several weeks. Fog delays the morning crossing.

New emission rules could force the company to replace two ships.
"""
HISTORY = """
## Beginnings

Nora Lindqvist sold Coastal Cargo in 2004. Nora Lindqvist founded Harbour Ferries in 1998.
Tomas Berg married Nora Lindqvist.

## Later years

Nora Lindqvist founded Skerry Shipping Company in March 2011. Tomas Berg lives in Bergen.
"""


def write_reports(folder):
    """Named so that neither their titles nor their files are in date order."""
    return [
        write_book(folder / "a.md", "Spring report", SPRING, date="2031-06-30"),
        write_book(folder / "b.md", "Winter report", WINTER, date="2031-03-31"),
        write_book(folder / "c.md", "A family history", HISTORY, "Skerry Press"),
    ]


@pytest.fixture(scope="package")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    with Workbench("reports", Settings(home=folder / "home")) as library:
        assert {outcome.status for outcome in library.add(*write_reports(folder))} == {"added"}
        yield library
