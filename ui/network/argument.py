"""A search's conclusion and its paths as HTML, the same on both pages, in the presenter's view and in the download.

argument.css styles all of it but `path_figure`.
"""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import NamedTuple, Self

from retrieval.records.answer import Answer
from retrieval.records.graph import Basis, Fact, GraphTrace, Hop, Reading, Relation, Strength
from retrieval.records.tables import TableCell
from ui.text import citation_html, link_words, marked_html, spans_of, text_html

type Span = tuple[int, int]
# What people have held against a hop, as a sentence, or nothing.
type Objection = Callable[[Hop], str]

STRENGTHS: dict[Strength, str] = {"stated": "Stated", "suggested": "Suggested", "weak": "Weak link"}
_NOT_CONNECTED = ("The documents do not connect", "No chain of relations joins")
# How much of a long sentence is shown on each side of the answer.
_AROUND_THE_ANSWER = 110
_ROW = "display:flex;flex-wrap:wrap;align-items:center;gap:6px 2px;margin:4px 0"
_ENTITY = "padding:2px 10px;border-radius:14px;font-weight:600;border:1.5px solid #1795ab;background:#1795ab1f"
_RELATION = "font-size:0.87em;padding:0 3px"


class Conclusion(NamedTuple):
    """What a trace and an answer have in common."""

    short_answer: str | None
    readings: Sequence[Reading]
    paths: Sequence[Fact]
    notices: Sequence[str]

    @classmethod
    def of(cls, result: GraphTrace | Answer) -> Self:
        paths = result.paths if isinstance(result, GraphTrace) else result.context.paths
        return cls(result.short_answer, result.readings, paths, result.notices)

    @property
    def leading(self) -> list[Fact]:
        """The first path, or one for each side of a comparison."""
        sides: dict[str, Fact] = {}
        for path in self.paths:
            if path.answers:
                sides.setdefault(path.steps[0].from_id, path)
        return list(sides.values() or self.paths[:1])

    @property
    def last_reading(self) -> Reading | None:
        """The one that gave the short answer. No one sentence gives a comparison's."""
        return self.readings[-1] if self.readings and self.readings[-1].answer == self.short_answer else None

    @property
    def answer_ids(self) -> set[str]:
        """Where the answering paths end, or the side that wins a comparison."""
        answering = [path for path in self.paths if path.answers]
        if self.last_reading:
            return {path.steps[-1].to_id for path in answering}
        won = self.short_answer or ""
        starts = {path.steps[0].from_id: path.nodes[0] for path in answering}
        named = {id_ for id_, name in starts.items() if spans_of([name], won) or spans_of([won], name)}
        return named if len(named) == 1 else set()

    @property
    def not_connected(self) -> str:
        """The notice which says that two things have no link worth the name. It is shown as the conclusion."""
        found = (notice for notice in self.notices if notice.startswith(_NOT_CONNECTED))
        return "" if self.short_answer else next(found, "")

    def answer_in(self, sentence: str) -> Span | None:
        """Where the sentence has the answer, or a value that was compared."""
        if self.last_reading:
            readings = [self.last_reading]
        else:
            ends = [path.nodes[-1] for path in self.paths if path.answers]
            readings = [r for r in self.readings if any(r.answer in end or end in r.answer for end in ends)]
        for reading in readings:
            if reading.sentence in sentence:
                shift = sentence.find(reading.sentence)
            elif sentence in reading.sentence:
                shift = -reading.sentence.find(sentence)
            else:
                continue
            if reading.start + shift >= 0 and reading.end + shift <= len(sentence):
                return reading.start + shift, reading.end + shift
        return None


def conclusion_html(conclusion: Conclusion) -> str:
    """The short answer in its sentence; else how two things are linked; else the first path, if it is stated."""
    leading = conclusion.leading
    if conclusion.short_answer:
        answering = [path for path in leading if path.answers]
        return _banner("answer", "Answer", conclusion.short_answer, answering, _grounds(conclusion))
    if notice := conclusion.not_connected:
        headline, _, rest = notice.partition("”. ")
        return _banner("none", "No link", f"{headline}”." if rest else notice, [], text_html(rest, "hl-muted"))
    if leading and leading[0].connects_named and leading[0].strength != "weak" and not conclusion.readings:
        (first, *bridges, last), reason = leading[0].nodes, text_html(leading[0].reason, "hl-muted")
        if leading[0].strength == "stated":
            how = f"are linked through {' and '.join(bridges)}" if bridges else "are linked directly"
        else:
            how = f"may be linked through {' and '.join(bridges)}" if bridges else "are discussed together"
        return _banner("link", "Link", f"{first} and {last} {how}", leading, reason)
    if leading and leading[0].strength == "stated" and not conclusion.readings:
        said = "; ".join(map(_statement, leading[0].steps))
        return _banner("link", "Best path", said, leading, text_html("There is no short answer.", "hl-muted"))
    if conclusion.readings:
        rest = "The first path goes as far towards one as the documents allow."
    elif all(path.strength == "weak" for path in conclusion.paths):
        rest = "Only weak links were found." if conclusion.paths else "No path was found."
    else:
        rest = "The paths show what the documents say about the subject."
    return _banner("none", "", "No short answer", [], text_html(rest, "hl-muted"))


def _statement(step: Hop) -> str:
    source, target = (step.from_name, step.to_name) if step.forward else (step.to_name, step.from_name)
    return f"{source} {step.edge.wording} {target}"


def _banner(kind: str, label: str, headline: str, paths: Sequence[Fact], grounds: str) -> str:
    label = label and f'<span class="hl-label">{label}</span>'
    return (
        f'<div class="hl-conclusion {kind}"><div class="hl-verdict">{label}'
        f'<b dir="auto">{escape(headline)}</b>{strength_html(*paths) if paths else ""}</div>'
        f'<div class="hl-grounds">{grounds}</div></div>'
    )


def _grounds(conclusion: Conclusion) -> str:
    if not (reading := conclusion.last_reading):
        sides = (f"{path.nodes[0]}: {path.nodes[-1]}" for path in conclusion.leading if path.answers)
        return text_html(" · ".join(sides) or " · ".join(reading.answer for reading in conclusion.readings))
    if reading.cell:
        return cell_html(reading.cell) + citation_html(reading.citation)
    before, after = reading.sentence[: reading.start], reading.sentence[reading.end :]
    if len(before) > _AROUND_THE_ANSWER:
        before = "… " + before[-_AROUND_THE_ANSWER:].split(" ", 1)[-1]
    if len(after) > _AROUND_THE_ANSWER:
        after = after[:_AROUND_THE_ANSWER].rsplit(" ", 1)[0] + " …"
    words = reading.sentence[reading.start : reading.end]
    sentence = sentence_html(before + words + after, (), (len(before), len(before) + len(words)))
    return f'<div dir="auto">“{sentence}”</div>{citation_html(reading.citation)}'


def cell_html(cell: TableCell) -> str:
    """Where in its table a figure stands."""
    parts = {"Row": " › ".join((*cell.group, cell.label)), "Column": " › ".join(cell.headers), "Table": cell.caption}
    said = " · ".join(f"{part} <b>{escape(words)}</b>" for part, words in parts.items() if words)
    return f'<div class="hl-cell" dir="auto">{said}</div>'


def strength_html(*paths: Fact) -> str:
    """That of the weakest."""
    path = max(paths, key=lambda path: list(STRENGTHS).index(path.strength))
    return f'<span class="hl-strength {path.strength}" title="{escape(path.reason)}">{STRENGTHS[path.strength]}</span>'


def reason_html(path: Fact) -> str:
    return f'<div class="hl-reason" dir="auto">{strength_html(path)} {escape(path.reason)}</div>'


def argument_html(path: Fact, conclusion: Conclusion, objection: Objection) -> str:
    return "".join(hop_html(path, number, conclusion, objection) for number in range(path.hops))


def hop_html(path: Fact, number: int, conclusion: Conclusion, objection: Objection) -> str:
    """Each claim of the hop with its sentence, in which both ends are marked."""
    step, claims = path.steps[number], []
    names = {step.from_id: step.from_name, step.to_id: step.to_name}
    for edge in step.told:
        answer = conclusion.answer_in(edge.description) if path.answers and number == path.hops - 1 else None
        own = edge is step.edge
        claims.append(claim_html(edge, names, step.marks if own else (), answer, step.basis if own else "sentence"))
    objected = text_html(words, "hl-objection") if (words := objection(step)) else ""
    return f'<div class="hl-argument" data-hop="{number + 1}"><div>{"".join(claims)}{objected}</div></div>'


def claim_html(
    relation: Relation,
    names: dict[str, str],
    marks: Sequence[Span] = (),
    answer: Span | None = None,
    basis: Basis = "sentence",
) -> str:
    """The relation as a statement, read the way its sentence puts it. `names` has those of its ends, by id."""
    spellings = ([name, *(r.words for r in relation.referents if r.name == name)] for name in names.values())
    marks = marks or [span for words in spellings for span in spans_of(words, relation.description)[:1]]
    if is_worded(relation):
        source, target = (f"<b>{escape(names[id_])}</b>" for id_ in (relation.source, relation.target))
        statement = f"{source} <span>{escape(relation.wording)}</span> {target}"
    else:
        ends = " <i>and</i> ".join(f"<b>{escape(name)}</b>" for name in names.values())
        statement = f"{ends} <i>share a {what_is_shared(basis, marks)}</i>"
    return (
        f'<div class="hl-claim" dir="auto">{statement}</div>'
        f'<div class="hl-quote" dir="auto">{sentence_html(relation.description, marks, answer)}</div>'
        f"{referents_html([relation])}{citation_html(relation.citation)}"
    )


def referents_html(relations: Iterable[Relation]) -> str:
    referents = dict.fromkeys(referent for relation in relations for referent in relation.referents)
    meanings = " ".join(f"“{escape(r.words)}” means <b>{escape(r.name)}</b>." for r in referents)
    return meanings and f'<div class="hl-meaning" dir="auto">{meanings}</div>'


def sentence_html(sentence: str, marks: Iterable[Span], answer: Span | None) -> str:
    """The answer's mark wins over any that it overlaps."""
    if answer is None:
        return marked_html(sentence, marks)
    (start, end), marks = answer, list(marks)
    return (
        marked_html(sentence[:start], [(a, b) for a, b in marks if b <= start])
        + f'<mark class="hl-found">{escape(sentence[start:end])}</mark>'
        + marked_html(sentence[end:], [(a - end, b - end) for a, b in marks if a >= end])
    )


def is_worded(relation: Relation) -> bool:
    return bool(relation.phrase) or relation.directed


def what_is_shared(basis: Basis, marks: Sequence[Span]) -> str:
    """By the ends of an unworded hop. Where the sentence names only one, the other is what its passage is about."""
    return "section" if basis == "section" else "sentence" if len(marks) > 1 else "passage"


def path_figure(fact: Fact) -> str:
    """One path as a small picture that needs no script and no style sheet."""
    pieces = [_entity(fact.steps[0].from_name)]
    for step in fact.steps:
        link = link_words(step.edge.wording, step.edge.directed, step.forward)
        pieces += [f'<span style="{_RELATION}">{escape(link)}</span>', _entity(step.to_name)]
    return f'<div style="{_ROW}">{"".join(pieces)}</div>'


def _entity(name: str) -> str:
    return f'<span style="{_ENTITY}">{escape(name)}</span>'
