"""The API against its own OpenAPI schema, on requests that schemathesis generates."""

import pytest
import schemathesis
from hypothesis import given
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.properties.seeded import seeded

POSTS = ["/search", "/graph", "/query", "/query/data", "/query/stream", "/ground"]
POSTS += ["/themes", "/profile", "/cast", "/grid", "/changes", "/tables/save", "/tables/delete"]
POSTS += ["/answers/confirm", "/answers/correct", "/answers/withdraw", "/answers/evaluate"]
GETS = ["/health", "/tables", "/answers"]
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


@pytest.fixture(scope="module")
def schema(api):
    return schemathesis.openapi.from_url(str(api.base_url.join("/openapi.json")), timeout=600)


def test_what_is_fetched_is_as_documented_and_no_route_is_left_out(schema):
    assert schema.raw_schema["paths"].keys() == {*POSTS, *GETS}
    for route in GETS:
        schema[route]["GET"].Case().call_and_validate(checks=CHECKS, timeout=600)


@pytest.mark.parametrize("mode", GenerationMode)
@pytest.mark.parametrize("route", POSTS)
@seeded(25)
@given(data=st.data())
def test_every_response_is_documented_and_none_is_a_crash(schema, route, mode, data):
    case = data.draw(schema[route]["POST"].as_strategy(generation_mode=mode))
    case.call_and_validate(checks=CHECKS, timeout=600)
