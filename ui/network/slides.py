"""The presenter's view: the question, the heat, one slide for each hop, and the conclusion."""

from collections.abc import Sequence
from typing import TypedDict

from retrieval.records.graph import Fact, GraphTrace
from ui.network.argument import Objection, conclusion_html, fan_html, hop_html, path_figure, reason_html
from ui.network.conclusion import Conclusion
from ui.network.scene import spoke
from ui.text import counted, percent, text_html

_HOTTEST_NAMED = 4


class Slide(TypedDict):
    title: str
    # The picture's step, and the lines of the paths that it has reached so far.
    step: str
    lines: list[str]
    html: str


class Talk(TypedDict):
    question: str
    slides: list[Slide]


def talk(trace: GraphTrace, paths: Sequence[Fact], objection: Objection) -> Talk:
    conclusion, seeds = Conclusion.of(trace), {seed.id for seed in trace.seeds}
    starts = [seed.name for seed in trace.seeds if seed.reason != "matched"] or [seed.name for seed in trace.seeds]
    hottest = [node for node in trace.nodes if node.id not in seeds][:_HOTTEST_NAMED]
    opening = f"The search starts at {', '.join(starts)}." if starts else "The search starts at the best passages."
    spread = f"Heat spreads over {counted(len(trace.nodes), 'entity', 'entities')}."
    if hottest:
        names, share = ", ".join(node.name for node in hottest), percent(sum(node.heat for node in hottest))
        spread += f" The hottest beyond the starting points hold {share} of it: {names}."
    slides = [
        Slide(title="The question", step="seeds", lines=[], html=text_html(opening)),
        Slide(title="The heat", step="heat", lines=[], html=text_html(spread)),
    ]
    lines: list[str] = []
    for path in paths:
        for number, step in enumerate(path.steps):
            lines = [*lines, step.edge.id]
            html = hop_html(path, number, conclusion, objection)
            slides.append(Slide(title=f"Hop {number + 1} of {path.hops}", step="paths", lines=lines, html=html))
    if not paths and (parts := conclusion.fan):
        lines = list(map(spoke, parts))
        slides.append(Slide(title="What it rests on", step="paths", lines=lines, html=fan_html(parts)))
    # Another path than the first does not lead to the search's conclusion.
    if list(paths) == conclusion.leading:
        title, html = "The answer" if trace.short_answer else "The conclusion", conclusion_html(conclusion)
    else:
        title, html = "The whole path", "".join(path_figure(path) + reason_html(path) for path in paths)
    return Talk(question=trace.question, slides=[*slides, Slide(title=title, step="paths", lines=lines, html=html)])
