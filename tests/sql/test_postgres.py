import json
import traceback
from urllib.parse import quote

import psycopg
import pytest

from retrieval import HoplightError
from tests.sql.databases import joined, stored
from tests.sql.postgres import PASSWORD, postgres
from tests.support import free_port, hoplight

SCRIPT = '''
    CREATE TYPE mood AS ENUM ('gloomy', 'cheerful');
    CREATE SCHEMA "Back Office";
    CREATE TABLE "Back Office"."user" (id int PRIMARY KEY, "full ""name""" varchar(40), land char(4), mood mood);
    CREATE TABLE "order" (
        id int PRIMARY KEY, buyer int REFERENCES "Back Office"."user", x7 numeric, "100% :tags" text[], extra json,
        scan bytea, spot point, day date
    );
    COMMENT ON COLUMN "order".x7 IS 'Freight charged, in euros';
    COMMENT ON TABLE "order" IS 'Purchases made on the web';
    CREATE TABLE event (at int, what text) PARTITION BY RANGE (at);
    CREATE TABLE event_1 PARTITION OF event FOR VALUES FROM (0) TO (10);
    CREATE TABLE payroll (who text);
    CREATE VIEW staff AS SELECT who FROM payroll;
    CREATE SEQUENCE counter;
    CREATE VIEW writing AS SELECT nextval('counter') AS n;
    INSERT INTO "Back Office"."user" VALUES (1, 'Søren Ågård', 'DK', 'gloomy'), (2, 'Mia Wolf', 'AT', 'cheerful');
    INSERT INTO "order" VALUES (1, 1, 9.5, '{gift,urgent}', '{"wrap": "velvet"}', '\\x00ff', '(1,2)', '2024-05-01');
    INSERT INTO event VALUES (1, 'Launch');
    INSERT INTO payroll VALUES ('Quentin');
    CREATE ROLE guest LOGIN PASSWORD 'guest-password';
    GRANT SELECT ON staff TO guest;
'''


@pytest.fixture(scope="module")
def server():
    with postgres() as port:
        url = f"postgresql://owner:{quote(PASSWORD, safe='')}@127.0.0.1:{port}/postgres"
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(SCRIPT)
            yield url, connection


def test_values_comments_and_keys_across_schemas(ask, server):
    grounding = ask(server[0], "What freight did gloomy Soren Agard of DK pay for urgent purchases in velvet?")
    assert set(stored(grounding)[:5]) == {
        ("Back Office.user", 'full "name"', "Søren Ågård"),
        ("Back Office.user", "land", "DK"),
        ("Back Office.user", "mood", "gloomy"),
        ("order", "100% :tags", "urgent"),
        ("order", "extra", '{"wrap": "velvet"}'),
    }
    assert joined(grounding) == {("order", ("buyer",), "Back Office.user")}
    assert '"order".buyer = "Back Office"."user".id' in grounding.block
    assert '"order"."100% :tags"' in grounding.block
    assert ask(server[0], "What is the highest freight?").columns[0].column == "x7"
    assert ask(server[0], "How many purchases?").tables == ("order",)
    assert stored(ask(server[0], "When was the launch?")) == [("event", "what", "Launch")]


def test_the_server_refuses_even_a_view_that_writes(ask, server):
    url, connection = server
    assert "read-only transaction" in ask(url, "anything").notices[0]
    assert connection.execute("SELECT is_called FROM counter").fetchone() == (False,)


def test_the_index_follows_changes_at_once_and_only_changes(ask, server):
    url, connection = server
    assert ask(url, "Who is Mia Wolf?").values[0].value == "Mia Wolf"
    connection.execute("CREATE TEMPORARY TABLE unrelated AS SELECT 1")
    assert ask(url, "Who is Mia Wolf?").reused
    connection.execute('UPDATE "Back Office"."user" SET "full ""name""" = \'Mia Wolff\' WHERE id = 2')
    assert ask(url, "Who is Mia Wolf?").values[0].value == "Mia Wolff"
    connection.execute("COMMENT ON COLUMN event.at IS 'Altitude'")
    assert ask(url, "What altitude?").columns[0].column == "at"


def test_a_user_sees_only_what_it_may_read(ask, server):
    url, connection = server
    guest = f"postgresql://guest:guest-password@{url.partition('@')[2]}"
    grounding = ask(guest, "Quentin, Rosalind or Mia Wolf?")
    assert stored(grounding) == [("staff", "who", "Quentin")]
    assert any("payroll could not be read: permission denied" in notice for notice in grounding.notices)
    connection.execute("UPDATE payroll SET who = 'Rosalind'")
    assert stored(ask(guest, "Quentin, Rosalind or Mia Wolf?")) == [("staff", "who", "Rosalind")]


def test_a_configured_name_works_and_its_password_is_kept_nowhere(settings, server):
    named = {"HOPLIGHT_DATABASES": json.dumps({"shop": server[0]})}
    done = hoplight(settings.home, "ground", "shop", "Who is gloomy?", "--json", env=named)
    assert (json.loads(done.stdout)["database"], json.loads(done.stdout)["values"][0]["value"]) == ("shop", "gloomy")
    kept = [path.read_bytes() for path in settings.home.rglob("*") if path.is_file()]
    assert not any(b"s3cr" in data for data in (*kept, done.stdout.encode(), done.stderr.encode()))


@pytest.mark.parametrize(
    ("address", "told"),
    [
        ("postgresql://owner:hunter2@{host}/postgres", "password authentication failed"),
        ("postgresql://owner@{host}/postgres?password=hunter2", "password authentication failed"),
        ("postgresql://owner:hunter2@127.0.0.1:{closed}/postgres", "that its server is running"),
        ("postgresql://owner:x@hunter2@{host}/postgres", "%40"),
        ("postgresql://owner:hunter2/postgres", "URL cannot be read"),
        ("postgresql:/owner:hunter2@{host}/postgres", "The database cannot be opened"),
        ("postgrex://owner:hunter2@{host}/postgres", "knows no database of the kind 'postgrex'"),
        ("postgresql+pg8000://owner:hunter2@{host}/postgres", "needs the driver pg8000"),
    ],
)
def test_no_error_shows_the_password(ask, server, address, told):
    host = server[0].partition("@")[2].partition("/")[0]
    with pytest.raises(HoplightError, match=told) as raised:
        ask(address.format(host=host, closed=free_port()), "Who is gloomy?")
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))
