import pytest

from retrieval.errors import ProviderError
from retrieval.ingest import embedding
from retrieval.ingest.chunking import embedding_text
from retrieval.providers.remote_embedders import RemoteEmbedder
from retrieval.records.filters import Filters
from retrieval.records.search import SearchOptions
from retrieval.settings import Settings
from retrieval.stores.tables import passages
from retrieval.workbench import Workbench
from tests.importers.indexes import write_lightrag
from tests.llm_server import BAD_KEY, default_reply
from tests.support import write_book
from tests.upkeep.checks import assert_healthy, command, found, names, texts

SEMANTIC = SearchOptions(strategy="semantic")
SHOPS = " ".join(f"Acme opened {number} shops in Lisbon that year." for number in range(8))


def claims(request):
    if request.is_embedding:
        return default_reply(request)
    sentence = request.data["passage"].split(". ")[-1]
    relation = {"source": "Acme", "type": "trades in", "target": "Lisbon", "evidence": sentence, "confidence": 1}
    return {"entities": [], "relations": [relation]}


def relation_types(library):
    return set(library.browse.facets().relation_types)


def with_gemini_embedder(library, server, **more):
    settings = server.settings(llm="none", embedder="gemini", home=library.resources.settings.home, **more)
    return Workbench(library.name, settings)


def test_the_estimate_sends_nothing_and_is_what_the_run_costs(shelf, home, server, tmp_path):
    server.respond, env = claims, server.environment()
    path = write_book(tmp_path / "a.md", "Shops", "# One\n\nAcme sells in Lisbon.\n\n# Two\n\nAcme left Lisbon.")
    estimate = command(home, "add", path, "--estimate", "--json", env=env)
    assert (estimate["calls"], "127.0.0.1" in estimate["destination"]) == (2, True)
    assert (server.requests, shelf.documents()) == ([], [])
    assert "about 2 calls" in command(home, "add", path, "--extractor", "llm", env=env)
    assert (len(server.requests), "trades in" in relation_types(shelf)) == (2, True)
    path.write_text(path.read_text().replace("left", "loves"))
    assert command(home, "add", path, "--estimate", "--json", env=env)["calls"] == 1
    assert "extracted locally" in command(home, "add", path, env=env)
    assert "about 1 call " in command(home, "reindex", "--extract", "--estimate", env=env)
    assert len(server.requests) == 2
    assert "HOPLIGHT_LLM" in command(home, "reindex", "--extract", "--extractor", "llm", status=1)


def test_a_paid_graph_is_kept_where_the_text_is_until_the_user_gives_it_up(shelf, home, server, tmp_path):
    def paid():
        return {
            r.description for r in shelf.browse.relations_of(shelf.curate.entity_id("Acme")) if r.type == "trades in"
        }

    server.respond, sentences = claims, ["Acme sells in Lisbon.", "Acme left Lisbon.", "Acme likes Lisbon."]
    path = write_book(tmp_path / "a.md", "Shops", "\n\n".join(f"# {n}\n\n{text}" for n, text in enumerate(sentences)))
    command(home, "add", path, "--extractor", "llm", env=server.environment())
    command(home, "reindex", "--extract")
    assert paid() == set(sentences)
    path.write_text(path.read_text().replace("left", "loves").replace("Acme likes", "It rains. Acme likes"))
    assert "2 of its 3 passages" in command(home, "add", path)
    assert paid() == {sentences[0], sentences[2]}
    server.respond = lambda _: BAD_KEY
    command(home, "reindex", "--extract", "--extractor", "llm", env=server.environment())
    assert paid() == {sentences[0], sentences[2]}
    command(home, "reindex", "--extract", "--extractor", "local")
    assert paid() == set()


def test_extracting_again_leaves_imported_graphs_alone(shelf, home, server, tmp_path):
    server.respond = claims
    command(home, "import", write_lightrag(tmp_path / "work"))
    imported = relation_types(shelf)
    shelf.add(write_book(tmp_path / "a.md", "Shops", "Acme has a shop in Lisbon."))
    said = command(home, "reindex", "--extract", "--extractor", "llm", env=server.environment())
    assert "Extracted 1 of 3" in said
    assert [request.data["title"] for request in server.requests] == ["Shops"]
    assert relation_types(shelf) >= imported | {"trades in"}


def test_a_move_to_another_embedder_is_all_or_nothing_and_resumes(library, server, tmp_path, monkeypatch):
    monkeypatch.setattr(embedding, "TEXTS_A_CALL", 3)
    library.add(write_book(tmp_path / "a.md", "Shops", f"# Shops\n\n{SHOPS}\n\n# Tea\n\nTea came by sea."))
    library.curate.rename("Acme", "Acme Group")
    library.curate.rename("Acme Group", "Acme Holdings")
    question, before = library.judging.questions.named("tea"), library.search("tea", options=SEMANTIC).hits
    library.judging.grades.give(question, before[0], "Harbour Press", 3)

    server.respond = lambda request: default_reply(request) if len(server.requests) < 3 else BAD_KEY
    with with_gemini_embedder(library, server, embedding_dimension=48) as moving:
        with pytest.raises(ProviderError):
            moving.reindex()
        assert library.search("tea ", options=SEMANTIC).hits == before
        assert_healthy(library)
        paid = {text for request in server.requests[:2] for text in request.texts}
        server.requests.clear()
        server.respond = default_reply
        assert "48 dimensions" in moving.reindex()[0]
        assert (len(paid), paid & {text for request in server.requests for text in request.texts}) == (6, set())

        best = moving.search("tea by sea", options=SEMANTIC).hits[0]
        assert (best.content, server.requests[-1].texts) == ("Tea came by sea.", ["tea by sea"])
        assert moving.judging.grades.case(question, best).grade() == 3
        moving.curate.undo()
        assert "Acme Group" in names(moving)
        assert_healthy(moving)


def test_a_smaller_window_cuts_passages_and_keeps_a_paid_graph(library, server, tmp_path, monkeypatch):
    server.respond, home = claims, library.resources.settings.home
    library.add(write_book(tmp_path / "a.md", "Local", SHOPS.replace("Lisbon", "Oslo")))
    command(home, "add", write_book(tmp_path / "b.md", "Paid", SHOPS), "--extractor", "llm", env=server.environment())
    before = texts(library)
    monkeypatch.setattr(RemoteEmbedder, "window", 30)
    with with_gemini_embedder(library, server) as moving:
        assert "2 of 2 documents" in moving.reindex()[1]
        count = moving.resources.configured_embedder().count_tokens
        for document in moving.documents():
            pieces, (whole,) = moving.browse.document_passages(document.id), before[document.title]
            assert " ".join(whole[passage.start : passage.end] for passage in pieces) == whole
            assert all(count(embedding_text(document.title, passage)) <= 30 for passage in pieces)
        (paid,) = [r for r in moving.browse.relations_of(moving.curate.entity_id("Acme")) if r.type == "trades in"]
        assert paid.description in moving.browse.passages([id_ := paid.citation.passage_id])[id_].content
        assert_healthy(moving)


def test_a_first_add_that_fails_does_not_tie_the_library_to_its_embedder(library, server, tmp_path):
    server.respond, path = lambda _: BAD_KEY, write_book(tmp_path / "a.md", "Tea", "Tea came by sea.")
    with with_gemini_embedder(library, server) as remote, pytest.raises(ProviderError):
        remote.add(path)
    library.add(path)
    assert library.search("tea").notices == ()


def test_keywords_of_another_tokeniser_are_made_again_by_the_next_search(shelf, tmp_path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(passages, "indexed_terms", lambda text: text.upper().split())
        shelf.add(write_book(tmp_path / "a.md", "Tea", "Tea came by sea."))
    assert found(shelf, "sea") == []
    with shelf.resources.catalog.writing() as tables:
        tables.meta.set("tokeniser", {"version": "older"})
    assert found(shelf, "sea") == ["Tea came by sea."]


def test_hnsw_finds_every_hit_of_a_filtered_search(own_sample):
    def ranked(library, filters):
        return [hit.id for hit in library.search("How do firms set prices?", filters, SEMANTIC).hits]

    filters = Filters(books=own_sample.documents()[0].id)
    exact = ranked(own_sample, filters), ranked(own_sample, None)
    with Workbench(own_sample.name, Settings(home=own_sample.resources.settings.home, vector_index="hnsw")) as library:
        assert "hnsw" in library.reindex()[-1]
        assert (ranked(library, filters), ranked(library, None)) == exact
        assert len(exact[0]) == 10
