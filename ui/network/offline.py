"""A graph search as one HTML file that needs no server and no network."""

import json
from collections.abc import Sequence
from html import escape
from string import Template

from retrieval.records.graph import Fact, GraphTrace
from ui.network.argument import Objection, argument_html, conclusion_html, fan_html, path_figure, reason_html
from ui.network.conclusion import Conclusion, Evidence
from ui.network.drawing import Drawing, asset, draw, script, style
from ui.network.scene import FAN, STEPS, global_facts, open_routes, trace_scene
from ui.network.slides import talk
from ui.text import text_html


def offline_html(
    trace: GraphTrace,
    drawing: Drawing | None = None,
    *,
    chosen: Sequence[Fact] | None = None,
    conditions: Sequence[str] = (),
    objection: Objection = lambda _: "",
) -> str:
    """`drawing` and `chosen` are the picture and its open paths as a page has them now.

    `conditions` say how the search was restricted and steered.
    """
    conclusion = Conclusion.of(trace)
    chosen = conclusion.leading if chosen is None else chosen
    headings = [(f"Path {number}", path) for number, path in enumerate(trace.paths, 1)]
    headings += [("Found by topic", fact) for fact in global_facts(trace)]
    choices = [chosen, *([fact] for _, fact in headings)]
    data = {
        "drawing": drawing or draw(trace_scene(trace)),
        "routes": open_routes(conclusion, chosen),
        "talks": {
            ",".join(ids): talk(trace, paths, objection) for paths in choices if (ids := open_routes(conclusion, paths))
        },
    }
    remarks = [" · ".join(conditions), *trace.notices]
    rested_on = fan_html(conclusion.fan or map(Evidence.of, conclusion.closest))
    return Template(asset("offline.html")).substitute(
        question=escape(trace.question),
        style=style() + asset("offline.css"),
        steps="".join(f'<button value="{step}">{words}</button>' for step, words in STEPS.items()),
        conditions="".join(text_html(remark, "hl-muted") for remark in remarks if remark),
        conclusion=conclusion_html(conclusion),
        network=asset("network.html"),
        facts=(rested_on and f'<section id="{FAN}">{rested_on}</section>')
        + "".join(
            f'<section id="{escape(fact.id)}"><b>{heading}</b>{path_figure(fact)}{reason_html(fact)}'
            f"{argument_html(fact, conclusion, objection)}</section>"
            for heading, fact in headings
        ),
        # With no "<" in it, a name cannot end the script element.
        data=json.dumps(data).replace("<", "\\u003c"),
        script=script("offline.js"),
    )
