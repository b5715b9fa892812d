"""Who is let in. Nothing here listens on, or connects to, any address but loopback."""

import pytest
from pydantic import SecretStr

from retrieval.errors import AccessError, TooManyGuessesError
from retrieval.interfaces.access import Gate, is_loopback
from tests.support import hoplight, serving_api

KEY = "clé-0123456789"
ASKED = {"query": "price"}


@pytest.mark.parametrize(
    ("command", "setting", "other"),
    [("app", "HOPLIGHT_APP_PASSWORD", "HOPLIGHT_API_KEY"), ("serve", "HOPLIGHT_API_KEY", "HOPLIGHT_APP_PASSWORD")],
)
def test_neither_starts_beyond_loopback_without_its_own_secret(tmp_path, command, setting, other):
    # An address reserved for documentation: were the guard broken, no interface would have it.
    done = hoplight(tmp_path / "home", command, "--host", "192.0.2.1", env={setting: " ", other: KEY})
    assert (done.returncode, setting in done.stderr, KEY in done.stderr) == (1, True, False)
    assert not (tmp_path / "home").exists()


def test_only_loopback_counts_as_this_machine():
    assert all(map(is_loopback, ["127.0.0.1", "127.8.0.1", "::1", "LocalHost"]))
    assert not any(map(is_loopback, ["", "0.0.0.0", "::", "0", "192.0.2.1", "127.0.0.1.example", "localhost.example"]))


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1234"}, 200),
        ({"Host": "[::1]:1234", "Origin": "http://[::1]:1234"}, 200),
        ({"Host": "rebound.example", "Origin": "http://rebound.example"}, 403),
        ({"Host": "[::1"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_with_no_key_other_sites_are_refused(api, headers, status):
    response = api.post("/search", json=ASKED, headers=headers)
    assert response.status_code == status
    assert "Access-Control-Allow-Origin" not in response.headers


def test_a_key_guards_every_route_that_reads_the_library(sample):
    home = sample.resources.settings.home
    with serving_api(home, "--library", sample.name, env={"HOPLIGHT_API_KEY": KEY}) as api:
        schema = api.get("/openapi.json")
        routes = [path for path, methods in schema.json()["paths"].items() if "post" in methods]
        assert {"/search", "/graph", "/query", "/query/data", "/query/stream"} <= set(routes)
        for headers in ({}, {"X-API-Key": "stale"}):
            refused = [api.post(route, json=ASKED, headers=headers, params={"api_key": KEY}) for route in routes]
            assert {response.status_code for response in refused} == {403}
        assert api.post("/search", json=ASKED, headers={"X-API-Key": KEY.encode(), "Host": "proxy.example"}).json()
        assert (api.get("/health").status_code, api.get("/docs").status_code) == (200, 200)

        guesses = (api.post("/search", json=ASKED, headers={"X-API-Key": f"guess {n}"}) for n in range(50))
        assert int(next(response for response in guesses if response.status_code == 429).headers["Retry-After"]) > 0
    assert "0123456789" not in schema.text + home.with_name("api.log").read_text()


def test_guessing_waits_longer_each_time_and_holds_up_no_other_client():
    now = 0
    gate = Gate(SecretStr(KEY), "password", lambda: now)

    def guess(text):
        with pytest.raises(AccessError, match="password is wrong"):
            gate.check(text, "guesser")

    for text in "aaaaaabcd":
        guess(text)
    gate.check(KEY, "guesser")
    waits = []
    for text in "efghijkl":
        guess(text)
        with pytest.raises(TooManyGuessesError) as refusal:
            gate.check(KEY, "guesser")
        gate.check(KEY, "another")
        waits.append(refusal.value.seconds)
        now += waits[-1]
    assert waits == [1, 2, 4, 8, 16, 32, 60, 60]
    gate.check(KEY, "guesser")
