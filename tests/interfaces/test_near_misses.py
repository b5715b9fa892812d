import pytest
from pydantic import ValidationError

from retrieval.interfaces.http.query_records import QueryRequest


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((typed, "filters") for typed in ("filter", "Filters", "fliters", "metadata_filter")),
        ("books", "filters.books"),
        ("author", "filters.authors"),
        ("topK", "top_k"),
    ],
)
def test_a_misspelt_or_misplaced_field_is_refused(typed, meant):
    with pytest.raises(ValidationError, match=f"Did you mean '{meant}'"):
        QueryRequest.model_validate({"query": "tea", typed: {"books": ["Tea"]}})


@pytest.mark.parametrize("field", ["ids", "history_turns", "max_token_for_text_unit", "model_func", "session"])
def test_lightrags_fields_and_a_clients_own_are_named_and_ignored(field):
    assert field in QueryRequest.model_validate({"query": "tea", field: 3}).notices[0]
