import math
from itertools import combinations

import pytest

from retrieval.records.graph import GraphOptions, GraphTrace
from ui.network import offline_html, path_figure
from ui.network.drawing import draw
from ui.network.layout import place
from ui.network.scene import trace_scene

QUESTION = "How does market segmentation relate to brand loyalty?"


@pytest.fixture(scope="module")
def trace(sample):
    return sample.graph(QUESTION)


def positions(scene):
    return {node["id"]: (node["x"], node["y"]) for node in draw(scene)["nodes"]}


def test_a_small_picture_still_holds_every_fact_and_says_what_it_left_out(trace):
    scene = trace_scene(trace, 1)
    needed = {step.edge.id for fact in (*trace.paths, *trace.facts) for step in fact.steps}
    assert needed <= {line.id for line in scene.lines}
    drawn = {dot.id for dot in scene.dots} & {node.id for node in trace.nodes}
    assert f"{len(drawn)} of {len(trace.nodes)} entities drawn" in scene.note


def test_the_first_path_stands_in_a_row_with_room_for_its_words(trace):
    places, first = positions(trace_scene(trace)), trace.paths[0]
    for step in first.steps:
        (left, one), (right, other) = places[step.from_id], places[step.to_id]
        assert one == other
        assert abs(right - left) > 600 / (first.hops + 1)


def test_a_fact_may_end_outside_the_sub_graph(trace):
    fact = next(fact for fact in trace.facts if fact.kind == "global")
    drawing = draw(trace_scene(GraphTrace(question=QUESTION, facts=(fact,))))
    assert {node["label"] for node in drawing["nodes"]} == set(fact.nodes)


def test_drawing_more_keeps_the_shape_of_the_paths_and_no_two_nodes_touch(trace):
    few, all_ = positions(trace_scene(trace, 20)), positions(trace_scene(trace, len(trace.nodes), passages=True))
    ends = [(step.from_id, step.to_id) for path in trace.paths for step in path.steps]
    growth = [math.dist(all_[one], all_[other]) / math.dist(few[one], few[other]) for one, other in ends]
    assert max(growth) == pytest.approx(min(growth), rel=0.01)
    assert len(all_) > len(trace.nodes)
    assert min(math.dist(one, other) for one, other in combinations(all_.values(), 2)) > 25


def test_hotter_is_larger_and_only_stated_directions_have_arrows(trace):
    drawing = draw(trace_scene(trace))
    heat, directed = {n.id: n.heat for n in trace.nodes}, {edge.id: edge.directed for edge in trace.edges}
    sizes = [node["size"] for node in sorted(drawing["nodes"], key=lambda node: heat.get(node["id"], 0))]
    assert sizes == sorted(sizes)
    arrows = {(directed[edge["id"]], edge["arrows"]) for edge in drawing["edges"] if edge["id"] in directed}
    assert arrows == {(True, "to"), (False, "")}
    assert {node["id"] for node in drawing["nodes"] if node["shape"] == "diamond"} == {s.id for s in trace.seeds}


def test_expanding_draws_every_neighbour(sample, trace):
    hub = trace.paths[0].steps[0].to_id
    expanded = sample.graph(QUESTION, options=GraphOptions(expanded=(hub,)))
    neighbours = {end for relation in sample.browse.relations_of(hub) for end in (relation.source, relation.target)}
    assert neighbours <= {dot.id for dot in trace_scene(expanded, 1).dots}
    assert not neighbours <= {dot.id for dot in trace_scene(trace, 1).dots}


@pytest.mark.parametrize("backbone", ["", "a", "ab", "abc"])
def test_nodes_with_no_edges_each_get_a_place(backbone):
    assert len(set(place(list(backbone), [], ["x", "y"], []).values())) == len(backbone) + 2


def test_an_empty_trace_gives_a_file_whose_question_stays_text():
    assert "<h1>&lt;b&gt;$question</h1>" in offline_html(GraphTrace(question="<b>$question"))


def test_a_path_figure_points_each_arrow_the_stored_way(trace):
    fact = next(fact for fact in (*trace.facts, *trace.paths) if fact.hops == 1 and fact.steps[0].edge.directed)
    (step,) = fact.steps
    for forward, words in ((True, f"— {step.edge.wording} →"), (False, f"← {step.edge.wording} —")):
        assert words in path_figure(fact.model_copy(update={"steps": (step.model_copy(update={"forward": forward}),)}))
