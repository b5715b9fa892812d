import asyncio

import pytest
from pydantic import ValidationError

from retrieval import HoplightError, Library, SearchOptions
from tests.llm_server import MALFORMED, llm_server
from tests.search.conftest import ODD_TITLE

THREE_HOPS = "Which river runs past the headquarters of the studio that made The Glass Orchard?"


def search(shelf, query, **options):
    return shelf.search(query, options=SearchOptions(**options))


def places(result):
    return [hit.headings[-1] if hit.headings else hit.external_id for hit in result.hits]


def test_semantic_finds_meaning_and_keyword_needs_the_word(shelf):
    assert places(search(shelf, "tempest approaching", strategy="semantic"))[0].startswith("11.")
    assert search(shelf, "tempest approaching", strategy="keyword").hits == ()
    assert places(search(shelf, "untying loads", strategy="keyword")) == ["1.1 The Bowline"]


@pytest.mark.parametrize("strategy", ["semantic", "hybrid"])
def test_a_similarity_threshold(shelf, strategy):
    assert places(search(shelf, "where anchors hold", strategy=strategy, min_similarity=0.5)) == ["10.1 Holding"]


@pytest.mark.parametrize(
    ("query", "fields", "expected"),
    [
        ("knots", ["title"], {"1.1 The Bowline", "1.2 Ropes"}),
        ("knots", ["content"], set()),
        ("alpine", ["tags"], {"第四章 Ropes"}),
        ("alpine", ["content", "title"], set()),
        ('"fixed loop"', ["content"], {"1.1 The Bowline"}),
        ("“fixed loop” storm", ["content"], {"1.1 The Bowline"}),
        ('"loop fixed"', ["content"], set()),
        ('"fixing loops"', ["content"], set()),
        ('"to be or not to be"', ["content"], {"1.2 Ropes"}),
        ('"北京"', ["content"], {"第四章 Ropes"}),
    ],
)
def test_keyword_fields_and_phrases(shelf, query, fields, expected):
    assert set(places(search(shelf, query, strategy="keyword", fields=fields))) == expected


def test_words_side_by_side_rank_first(shelf):
    assert places(search(shelf, "fixed loop", strategy="keyword"))[0] == "1.1 The Bowline"


def test_rrf_is_weighted_reciprocal_rank(shelf):
    best = search(shelf, "bowline", fusion="rrf").hits[0]
    assert best.raw_score == pytest.approx(0.7 / 61 + 0.3 / 61)
    assert best.explanation.parts == pytest.approx({"semantic": 0.7, "keyword": 0.3})


def test_all_the_weight_on_one_side_is_that_strategy(shelf):
    assert (
        places(search(shelf, "rope", semantic_weight=1))[:5] == places(search(shelf, "rope", strategy="semantic"))[:5]
    )


@pytest.mark.parametrize("strategy", ["semantic", "keyword", "hybrid", "graph", "multihop"])
@pytest.mark.parametrize(
    "options",
    [{}, {"normalisation": "softmax"}, {"rerank": "mmr"}, {"rerank": "cross-encoder", "recency_boost": 0.5}],
    ids=str,
)
def test_every_result_has_one_shape(shelf, strategy, options):
    hits = search(shelf, "rope in a storm", strategy=strategy, top_k=50, **options).hits
    scores = [hit.score for hit in hits]
    assert len(hits) > 3
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] < scores[0] <= 1
    assert scores == pytest.approx([sum(hit.explanation.parts.values()) for hit in hits])
    assert len({hit.content for hit in hits}) == len(hits), "the two storm sections have the same text"
    assert all(1 <= len(hit.snippets) <= 3 and all(s.text in hit.content for s in hit.snippets) for hit in hits)


def test_asking_for_more_does_not_change_the_first(shelf):
    assert search(shelf, "rope", top_k=2).hits == search(shelf, "rope", top_k=9).hits[:2]


def test_highlights_and_matched_terms(shelf):
    hit = search(shelf, "the ANCHORS in sand", strategy="keyword").hits[0]
    first = hit.snippets[0]
    assert [first.text[start:end] for start, end in first.highlights] == ["anchor", "sand"]
    assert set(hit.explanation.matched_terms) == {"anchor", "anchors", "sand"}
    chinese = search(shelf, "北京", strategy="keyword").hits[0]
    assert [chinese.content[start:end] for start, end in chinese.highlights] == ["北京"]


@pytest.mark.parametrize("boost", ["recency", "authority"])
def test_boosts_lift_the_newer_and_weightier_document(shelf, boost):
    assert search(shelf, "a rope left in the sun").hits[0].original_document == "Sailing"
    best = search(shelf, "a rope left in the sun", **{f"{boost}_boost": 1}).hits[0]
    assert (best.original_document, best.explanation.parts[boost]) == (ODD_TITLE, 0.5)


def test_a_weak_best_hit_is_flagged(shelf):
    assert "weak" in search(shelf, "quantum chromodynamics lattice").notices[0]
    assert search(shelf, "bowline").notices == ()


def test_multihop_follows_bridges_that_hybrid_misses(shelf):
    result = search(shelf, THREE_HOPS, strategy="multihop", top_k=3)
    assert {"film", "studio"} <= set(places(result))
    assert "studio" not in places(search(shelf, THREE_HOPS, top_k=3))
    told = [[(link.bridge, link.citation.original_document) for link in chain.links] for chain in result.chains]
    assert [("", "The Glass Orchard"), ("Northlight Pictures",) * 2, ("Kelmouth",) * 2] in told
    second = next(chain.links[1] for chain in result.chains if chain.links[1].bridge == "Northlight Pictures")
    assert second.sub_question.startswith("Northlight Pictures: ")
    assert "Orchard" not in second.sub_question
    assert second.bridge_sentence.startswith("The Glass Orchard is a silent film")


def test_a_hop_shows_where_both_of_its_passages_name_the_bridge(library, tmp_path):
    named = "Orla Venn once visited the mill."
    texts = {
        "film": "The Glass Orchard is a silent film directed by Orla Venn.",
        "mill": f"{named} Its birthplace museum shows where the director was born and raised.",
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.txt").write_text(text)
    library.add(*tmp_path.glob("*.txt"))
    chains = search(library, "Where was the director of The Glass Orchard born and raised?", strategy="multihop").chains
    hop = next(chain.links[1] for chain in chains if chain.links[0].citation.original_document == "film")
    assert (hop.bridge, hop.bridge_sentence, hop.arrival_sentence) == ("Orla Venn", texts["film"], named)
    assert hop.sentence.startswith("Its birthplace")


def test_chains_are_no_longer_than_asked(shelf):
    assert max(len(c.links) for c in search(shelf, THREE_HOPS, strategy="multihop", max_hops=2).chains) == 2


def test_graph_reaches_a_passage_that_shares_little_with_the_question(shelf):
    question = "Where was The Glass Orchard made?"
    assert "studio" in places(search(shelf, question, strategy="graph", top_k=3))
    assert "studio" not in places(search(shelf, question, top_k=3))


def test_auto_says_what_it_chose(shelf):
    result = search(shelf, THREE_HOPS, strategy="auto")
    assert result.strategy == "multihop"
    assert "Auto chose multihop" in result.notices[0]


def test_the_cross_encoder_adds_its_part(shelf):
    best = search(shelf, "which knot is simple to undo?", rerank="cross-encoder").hits[0]
    assert (best.headings[-1], best.explanation.parts["rerank"]) == ("1.1 The Bowline", 0.5)


def test_mmr_moves_a_near_repeat_down(sample):
    plain, varied = (search(sample, "pricing", rerank=rerank, top_k=30).hits for rerank in ("none", "mmr"))
    assert plain[0].id == varied[0].id
    assert [hit.id for hit in plain] != [hit.id for hit in varied]


def test_an_llm_reranks_and_expands_or_falls_back_visibly(shelf, shelf_home):
    with llm_server() as server, Library("shelf", server.settings("openai", home=shelf_home)) as library:
        server.respond = lambda request: {
            "ratings": [{"id": p["id"], "relevance": 10 * ("anchor" in p["text"])} for p in request.data["passages"]]
        }
        assert places(search(library, "rope", rerank="llm"))[0] == "10.1 Holding"
        server.queue({"queries": ["bowline"]})
        assert places(search(library, "hitch", strategy="keyword", expand=["llm"])) == ["1.1 The Bowline"]
        server.respond = lambda request: MALFORMED
        failed = search(library, "sand", rerank="llm")
    assert failed.hits == search(shelf, "sand", rerank="cross-encoder").hits
    assert "Reranking was done locally" in failed.notices[0]
    assert "No LLM is chosen" in search(shelf, "sand", rerank="llm").notices[0]


def test_expansion_by_aliases_the_users_list_and_the_graph(own_sample):
    assert "customer relationship management" in search(own_sample, "CRM", expand=["synonyms"]).expansions
    assert search(own_sample, "trucking", strategy="keyword", expand=["synonyms"]).hits == ()
    own_sample.preferences.set_synonyms([["Trucking", "haulage"]])
    assert places(search(own_sample, "trucking", strategy="keyword", expand=["synonyms"])) == ["3.3 Logistics"]
    assert "customer churn" in search(own_sample, "stockouts", expand=["graph"]).expansions


def test_batch_and_async_agree_with_one_at_a_time(shelf):
    queries = ["rope", "storm", "film"]

    async def together():
        return await asyncio.gather(*map(shelf.search_async, [f"{query} " for query in queries]))

    concurrent = [result.hits for result in asyncio.run(together())]
    assert concurrent == [result.hits for result in shelf.search_batch(queries)]
    assert len(set(map(str, concurrent))) == 3


def test_bad_queries_and_options_are_refused(shelf):
    with pytest.raises(HoplightError, match="empty"):
        shelf.search(" \n")
    with pytest.raises(HoplightError, match="limit is 10,000"):
        shelf.search("a" * 10_001)
    for options in ({"top_k": 0}, {"top_k": 1_001}, {"semantic_weight": 0, "keyword_weight": 0}, {"damping": 1}):
        with pytest.raises(ValidationError):
            SearchOptions(**options)
