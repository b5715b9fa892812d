"""The paths of traces on small generated graphs, against every simple path that there is."""

from itertools import combinations, count, pairwise, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.graph import weights
from retrieval.ingest.pipeline import add_sources
from retrieval.providers.local_embedder import DEFAULT_MODEL, load_local_embedder
from retrieval.records.extraction import CO_OCCURRENCE
from retrieval.records.filters import Filters
from retrieval.records.graph import GraphOptions
from retrieval.settings import Settings
from retrieval.workbench import Workbench
from tests.graph.conftest import book
from tests.properties.seeded import seeded

NAMES = ["frost", "harvest", "tariff", "violin", "glacier", "sonnet", "turbine"]
RELATION = st.tuples(
    st.sampled_from(list(permutations(NAMES, 2))),
    st.sampled_from(["raises", "damages", CO_OCCURRENCE]),
    # Sentences that are near the question and far from it, so that weights differ.
    st.sampled_from(["The {} is tied to the {}", "A {} was seen", "The clerk filed the ledger"]),
)
WHOLE_GRAPH = GraphOptions(hops=4, destinations=30, answer=False)
BOOKS = count()


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    """Each graph is a book, and is searched through a filter that must keep the others' relations out."""
    with Workbench("shelf", Settings(home=tmp_path_factory.mktemp("shelf"))) as library:
        yield library


def simple_paths(pairs, path, end):
    if path[-1] == end:
        return [path]
    onward = [name for name in NAMES if name not in path and frozenset((path[-1], name)) in pairs]
    return [found for name in onward for found in simple_paths(pairs, (*path, name), end)]


def cost_in(shelf, trace, statements):
    """As docs/graph.md defines it: each hop's cheapest relation, and each bridge."""
    with shelf.resources.catalog.snapshot() as tables:
        stats, passages = tables.entities.stats(), tables.passages.count()
    bridges = {node.name: weights.bridge_cost(stats[node.id], passages) for node in trace.nodes}
    vectors = load_local_embedder(DEFAULT_MODEL).embed_queries([trace.question, *(text for *_, text in statements)])
    costs = {}
    for (one, kind, other, _), similarity in zip(statements, vectors[1:] @ vectors[0], strict=True):
        cost = (weights.SENTENCE_COST if kind == CO_OCCURRENCE else weights.WORDED_COST) + 1 - max(similarity, 0)
        costs[frozenset((one, other))] = min(cost, costs.get(frozenset((one, other)), cost))
    return lambda path: sum(costs[frozenset(hop)] for hop in pairwise(path)) + sum(map(bridges.get, path[1:-1]))


def assert_stated(fact, statements):
    assert len(set(fact.nodes)) == len(fact.nodes) == fact.hops + 1
    assert [(step.from_name, step.to_name) for step in fact.steps] == list(pairwise(fact.nodes))
    for step in fact.steps:
        ends = (step.from_name, step.to_name)
        ways = [ends if step.forward else ends[::-1]] if step.edge.directed else [ends, ends[::-1]]
        assert any((one, step.edge.type, other, step.edge.description) in statements for one, other in ways)


@seeded(14)
@given(relations=st.lists(RELATION, min_size=4, max_size=12))
def test_paths_are_stated_found_whenever_they_exist_and_cheapest(shelf, relations):
    statements = [
        (one, kind, other, f"{words.format(one, other)} on day {day}.")
        for day, ((one, other), kind, words) in enumerate(relations)
    ]
    filters = Filters(books=f"Graph {next(BOOKS)}")
    # With an author of its own, or a graph that is drawn twice would be taken for a copy.
    add_sources(shelf.resources, [book(filters.books[0], f"Maker of {filters.books[0]}", statements)])
    pairs = {frozenset((one, other)) for one, _, other, _ in statements}
    present = [name for name in NAMES if any(name in pair for pair in pairs)]

    for start, end in list(combinations(present, 2))[::2]:
        trace = shelf.connect(start, end, filters, WHOLE_GRAPH)
        every = simple_paths(pairs, (start,), end)
        assert bool(trace.paths) == bool(every)
        if every:
            allowed = [path for path in every if len(path) == 2] or [path for path in every if len(path) <= 4] or every
            assert trace.paths[0].nodes in allowed
            assert trace.paths[0].hops <= min(map(len, allowed))
            assert (trace.paths[0].strength == "weak") == (trace.paths[0].hops > 1)
        for fact in trace.paths:
            assert_stated(fact, statements)

    trace = shelf.graph(f"Describe the {present[0]}", filters, WHOLE_GRAPH.model_copy(update={"max_seeds": 1}))
    (seed,), cost, names = trace.seeds, cost_in(shelf, trace, statements), {node.id: node.name for node in trace.nodes}
    drawn = {frozenset((names[edge.source], names[edge.target])) for edge in trace.edges}
    assert drawn <= pairs
    assert trace.paths
    for fact in trace.paths:
        assert_stated(fact, statements)
        assert cost(fact.nodes) == pytest.approx(
            min(map(cost, simple_paths(drawn, (seed.name,), fact.nodes[-1]))), abs=1e-4
        )
