import networkx as nx
import numpy as np
import pytest

from retrieval import Filters, GraphOptions, HoplightError, SearchOptions
from retrieval.ingest.pipeline import add_sources
from retrieval.providers.local_embedder import DEFAULT_MODEL, LocalEmbedder, load_local_embedder
from retrieval.records.extraction import CO_OCCURRENCE
from tests.graph.conftest import book

WEATHER = "What do frost and drought do?"
ACROSS = "How does frost relate to the import price?"
NAMED_ONLY = GraphOptions(max_seeds=2)


def ids(trace):
    return {node.name: node.id for node in trace.nodes}


def test_heat_converges_on_the_hub_and_leaves_the_unreachable_out(farm):
    trace = farm.graph(WEATHER, options=NAMED_ONLY)
    assert {(seed.name, seed.reason) for seed in trace.seeds} == {("frost", "named"), ("drought", "named")}
    assert trace.destinations[0] == ids(trace)["harvest"]
    assert all(node.heat < 1e-6 for node in trace.nodes if node.name in ("violin", "bow"))
    assert not {"violin", "bow"} & {name for path in trace.paths for name in path.nodes}


@pytest.mark.parametrize("damping", [0.3, 0.85])
def test_heat_solves_the_pagerank_equation_of_the_trace(farm, damping):
    trace = farm.graph(ACROSS, options=GraphOptions(damping=damping))
    nodes = {node.id: node for node in trace.nodes} | {node.citation.passage_id: node for node in trace.passages}
    place = {id_: index for index, id_ in enumerate(nodes)}
    matrix = np.zeros((len(nodes), len(nodes)))
    edges = [(e.source, e.target, e.weight) for e in trace.edges]
    for one, other, weight in edges + [(m.passage_id, m.entity_id, m.weight) for m in trace.mentions]:
        matrix[place[one], place[other]] = matrix[place[other], place[one]] = max(
            weight, matrix[place[one], place[other]]
        )
    restart = np.array([node.restart for node in nodes.values()])
    solved = np.linalg.solve(np.eye(len(nodes)) - damping * matrix / matrix.sum(axis=0), (1 - damping) * restart)
    assert [node.heat for node in nodes.values()] == pytest.approx(solved, abs=1e-6)
    assert solved.sum() == pytest.approx(1)


def test_similarity_is_the_cosine_of_question_and_sentence(farm):
    trace, embedder = farm.graph(ACROSS), load_local_embedder(DEFAULT_MODEL)
    cosines = embedder.embed_documents([e.description for e in trace.edges]) @ embedder.embed_queries([ACROSS])[0]
    assert [edge.similarity for edge in trace.edges] == pytest.approx(cosines, abs=1e-5)
    assert min(edge.weight for edge in trace.edges) >= 0.001


def test_the_weak_bridge_stays_in_the_path_with_every_arrow_and_source(farm):
    trace = farm.graph(ACROSS)
    path = trace.paths[0]
    assert path.connects_named
    assert path.nodes == ("frost", "harvest", "shipping fee", "tariff", "import price")
    assert path.text.startswith("frost —[damages]→ harvest —[related to]— shipping fee ←[includes]— tariff ")
    assert [(s.original_document, s.source, s.author) for s in path.sources[:3]] == [
        ("Farming", "Section 1", "Field Guild"),
        ("Farming", "Section 5", "Field Guild"),
        ("Trade", "Section 1", "Port Guild"),
    ]
    assert path.steps[1].edge.similarity < 0.15
    assert path.semantic_score == pytest.approx(np.mean([step.edge.similarity for step in path.steps]))
    assert path.ppr_score == next(node.heat for node in trace.nodes if node.name == "import price")


def test_parallel_relations_survive(farm):
    text = farm.graph(ACROSS).paths[0].text
    assert "tariff —[raises]→ import price" in text
    assert "tariff ←[determines]— import price" in text


def test_a_sentence_fills_one_place_and_global_facts_have_sources(farm):
    facts = farm.graph(WEATHER, options=GraphOptions(destinations=1)).facts
    sentences = [step.edge.description for fact in facts if fact.hops == 1 for step in fact.steps]
    assert len(sentences) == len(set(sentences))
    assert {fact.kind for fact in facts} == {"local", "global"}
    assert all(fact.sources[0].author and fact.sources[0].source in fact.text for fact in facts)


def test_heat_sources_add_up_and_name_the_seeds(farm):
    trace = farm.graph(WEATHER, options=NAMED_ONLY)
    sources = trace.heat_sources(ids(trace)["harvest"])
    assert sum(source.share for source in sources) == pytest.approx(1, abs=1e-4)
    assert {source.name for source in sources if source.kind == "entity" and source.share > 0.05} == {
        "frost",
        "drought",
    }
    assert trace.heat_sources(ids(trace)["frost"])[0].kind == "restart"


def test_filters_keep_everything_of_an_excluded_source_out(farm):
    question = "How does the shipping fee relate to the tariff?"
    trace = farm.graph(question, Filters(books="Farming"))
    dumped = str(trace.model_dump(exclude={"sub_queries"})).replace(question, "")
    assert "shipping fee" in str(dumped)
    assert not [word for word in ("Trade", "Port Guild", "tariff", "stamps") if word in str(dumped)]


def test_a_filter_that_matches_nothing_gives_nothing(farm):
    trace = farm.graph(WEATHER, Filters(authors="Nobody", books="Trade"))
    assert (trace.nodes, trace.facts, trace.emptied_by) == ((), (), ("authors",))


def test_leaving_the_only_bridge_out_is_reported(farm):
    trace = farm.graph(ACROSS, options=GraphOptions(excluded=(ids(farm.graph(ACROSS))["shipping fee"],)))
    assert not any(path.connects_named or "shipping fee" in path.nodes for path in (*trace.paths, *trace.facts))
    assert len(trace.unlinked) == 2


def test_pinning_and_relation_types(farm):
    tariff = ids(farm.graph(ACROSS))["tariff"]
    trace = farm.graph(WEATHER, options=GraphOptions(pinned=(tariff,), relation_types=("damages", "raises")))
    assert (tariff, "pinned") in {(seed.id, seed.reason) for seed in trace.seeds}
    assert {edge.type for edge in trace.edges} == {"damages", "raises"}


def test_connect(farm):
    assert [fact.nodes for fact in farm.connect("Blossoms", "reservoir").facts] == [
        ("blossom", "frost", "harvest", "drought", "reservoir")
    ]
    assert farm.connect("frost", "violin").facts == ()
    with pytest.raises(HoplightError, match="no entity called 'piano'"):
        farm.connect("frost", "piano")
    with pytest.raises(HoplightError, match="same entity"):
        farm.connect("frost", "Frost")


def test_the_graph_strategy_is_the_heat_that_the_trace_shows(farm):
    hits = farm.search(ACROSS, options=SearchOptions(strategy="graph", top_k=5)).hits
    drawn = farm.graph(ACROSS).passages[:5]
    assert [hit.id for hit in hits] == [node.citation.passage_id for node in drawn]
    assert [hit.raw_score for hit in hits] == pytest.approx([node.heat for node in drawn])


def test_each_text_is_embedded_once_in_one_batch_unless_the_library_has_its_vector(farm, monkeypatch):
    batches, embed = [], LocalEmbedder.embed_queries
    monkeypatch.setattr(LocalEmbedder, "embed_queries", lambda self, texts: batches.append(texts) or embed(self, texts))
    question = "Does frost hurt more than drought? Does frost hurt the harvest?"
    asked = farm.graph(question, options=GraphOptions(answer=False)).sub_queries
    (batch,) = batches
    assert len(batch) == len(set(batch)) > len(asked.topics)
    assert "frost" in set(asked.entities).difference(batch)


def test_graphml_keeps_names_and_parallel_relations(farm, tmp_path):
    farm.export_graph(tmp_path / "farm.graphml")
    graph = nx.read_graphml(tmp_path / "farm.graphml")
    assert (len(graph), graph.number_of_edges()) == (10, 9)
    stated = {(graph.nodes[a]["name"], e["type"], graph.nodes[b]["name"]) for a, b, e in graph.edges(data=True)}
    assert {("tariff", "raises", "import price"), ("import price", "determines", "tariff")} < stated


def test_a_hub_keeps_its_most_relevant_neighbours_and_any_only_link(library):
    crates = [("depot", CO_OCCURRENCE, f"crate {n}", f"Crate {n} of ripe fruit is stored cold.") for n in range(70)]
    last = ("depot", CO_OCCURRENCE, "lemon", "The depot stores lemons and other citrus fruit.")
    dull = [("depot", CO_OCCURRENCE, "pin", "So it went."), ("pin", CO_OCCURRENCE, "quay", "And so on.")]
    add_sources(library.resources, [book("Stock", "Port Guild", [*crates, *dull, last])])
    trace = library.graph("Which citrus fruit does the depot store?", options=GraphOptions(max_seeds=1, hops=1))
    depot = ids(trace)["depot"]
    neighbours = {edge.target for edge in trace.edges if edge.source == depot}
    assert len(neighbours) == 50
    assert ids(trace)["lemon"] in neighbours
    assert library.graph("Is fruit stored at the depot or the quay?", options=GraphOptions(answer=False)).paths[
        0
    ].nodes == ("depot", "pin", "quay")
    capped = library.graph("What does the depot store?", options=GraphOptions(max_nodes=30))
    assert 10 < len(capped.nodes) + len(capped.passages) <= 30


def test_an_empty_library_gives_an_empty_trace(library):
    assert library.graph(WEATHER).nodes == ()


@pytest.mark.parametrize(
    ("question", "nodes"),
    [
        ("How do stockouts affect customer lifetime value?", ("stockout", "customer churn", "customer lifetime value")),
        (
            "how does conjoint analysis relate to value based pricing",
            ("conjoint analysis", "willingness to pay", "value-based pricing"),
        ),
    ],
)
def test_paths_cross_the_samples_books(sample, question, nodes):
    path = sample.graph(question).facts[0]
    assert path.nodes == nodes
    assert len({source.original_document for source in path.sources}) == 2


def test_seeds_start_with_what_the_question_names(sample):
    seeds = sample.graph("What is market segmentation?").seeds
    assert (seeds[0].name, seeds[0].reason) == ("market segmentation", "named")
    assert len(seeds) <= 3
    many = sample.graph("Compare pricing, logistics, surveys, positioning, advertising, discounts and brand equity")
    assert len(many.seeds) == 10
    assert [seed.reason for seed in many.seeds] == sorted((seed.reason for seed in many.seeds), reverse=True)
