"""A graph search as one HTML file that needs no server and no network."""

import json
from html import escape
from string import Template

from retrieval.records.graph import Fact, GraphTrace
from ui.network.drawing import Drawing, asset, draw, script
from ui.network.figure import path_figure
from ui.network.scene import STEPS, global_facts, trace_scene
from ui.text import citation_html, text_html


def offline_html(trace: GraphTrace, drawing: Drawing | None = None) -> str:
    """`drawing` is the picture as a page has it now. Without it, the trace is drawn at the usual size."""
    facts = [_section(f"Path {number}", path) for number, path in enumerate(trace.paths, 1)]
    facts += [_section("Found by theme", fact) for fact in global_facts(trace)]
    return Template(asset("offline.html")).substitute(
        question=escape(trace.question),
        style=asset("network.css") + asset("offline.css"),
        steps="".join(f'<button value="{step}">{words}</button>' for step, words in STEPS.items()),
        network=asset("network.html"),
        facts="".join(facts),
        # With no "<" in it, a name cannot end the script element.
        drawing=json.dumps(drawing or draw(trace_scene(trace))).replace("<", "\\u003c"),
        script=script("offline.js"),
    )


def _section(heading: str, fact: Fact) -> str:
    hops = "".join(text_html(s.edge.description, "hl-quote") + citation_html(s.edge.citation) for s in fact.steps)
    return f'<section id="{escape(fact.id)}"><b>{heading}</b>{path_figure(fact)}{hops}</section>'
