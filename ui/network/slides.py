"""The presenter's view: the question, the heat, one slide for each hop, and the conclusion."""

from collections.abc import Sequence
from typing import TypedDict

from retrieval.records.graph import Fact, GraphTrace
from ui.network.argument import Conclusion, Objection, conclusion_html, hop_html, path_figure, reason_html
from ui.text import counted, text_html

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
    hottest = [node.name for node in trace.nodes if node.id not in seeds][:_HOTTEST_NAMED]
    opening = f"The search starts at {', '.join(starts)}." if starts else "The search starts at the best passages."
    spread = f"Heat spreads over {counted(len(trace.nodes), 'entity', 'entities')}."
    spread += f" Most of it gathers at {', '.join(hottest)}." if hottest else ""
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
    # Another path than the first does not lead to the search's conclusion.
    if list(paths) == conclusion.leading:
        title, html = "The answer" if trace.short_answer else "The conclusion", conclusion_html(conclusion)
    else:
        title, html = "The whole path", "".join(path_figure(path) + reason_html(path) for path in paths)
    return Talk(question=trace.question, slides=[*slides, Slide(title=title, step="paths", lines=lines, html=html)])
