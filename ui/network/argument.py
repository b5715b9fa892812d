"""A search's conclusion and its paths as HTML, the same on both pages, in the presenter's view and in the download.

argument.css styles all of it but `path_figure`.
"""

from collections.abc import Callable, Iterable, Sequence
from html import escape

from retrieval.records.graph import Basis, Fact, Hop, Relation, Strength
from retrieval.records.tables import TableCell
from retrieval.text.forms import FIELD
from ui.network.conclusion import Conclusion, Evidence, Span
from ui.text import citation_html, counted, link_words, marked_html, quote_html, shortened, spans_of, text_html

# What people have held against a hop, as a sentence, or nothing.
type Objection = Callable[[Hop], str]

STRENGTHS: dict[Strength, str] = {"stated": "Stated", "suggested": "Suggested", "weak": "Weak link"}
# How much of a long sentence is shown on each side of the answer.
_AROUND_THE_ANSWER = 110
_LONGEST_LIST = 160
_ROW = "display:flex;flex-wrap:wrap;align-items:center;gap:6px 2px;margin:4px 0"
_ENTITY = "padding:2px 10px;border-radius:14px;font-weight:600;border:1.5px solid #1795ab;background:#1795ab1f"
_RELATION = "font-size:0.87em;padding:0 3px"


def conclusion_html(conclusion: Conclusion) -> str:
    """The short answer in its sentence; else how two things are linked; else the first path, if it is stated."""
    leading = conclusion.leading
    if conclusion.short_answer:
        answering = [path for path in leading if path.answers]
        grounds = _grounds(conclusion) + superseded_html(conclusion)
        return _banner("answer", "Answer", headline(conclusion), answering, grounds)
    if conclusion.unlinked:
        ends = " and ".join(f"“{name}”" for name in conclusion.unlinked)
        rest = text_html("The links shown are weak.", "hl-muted") if conclusion.paths else ""
        return _banner("none", "No link", f"The documents do not connect {ends}.", [], rest)
    if leading and leading[0].connects_named and leading[0].strength != "weak" and not conclusion.readings:
        (first, *_, last), bridges = leading[0].nodes, _bridges(leading[0])
        reason = text_html(leading[0].reason, "hl-muted")
        if leading[0].strength == "stated":
            how = f"are linked through {' and '.join(bridges)}" if bridges else "are linked directly"
        else:
            how = f"may be linked through {' and '.join(bridges)}" if bridges else "are discussed together"
        return _banner("link", "Link", f"{first} and {last} {how}", leading, reason)
    if leading and leading[0].strength == "stated" and not (conclusion.readings or conclusion.closest):
        said = "; ".join(map(_statement, leading[0].steps))
        return _banner("link", "Best path", said, leading, text_html("There is no short answer.", "hl-muted"))
    if conclusion.readings:
        rest = "Found so far: " + " ".join(f"{step.question} {step.answer}." for step in conclusion.readings)
    elif conclusion.closest:
        rest = "The passages that come closest are listed."
    elif all(path.strength == "weak" for path in conclusion.paths):
        rest = "Only weak links were found." if conclusion.paths else "No path was found."
    else:
        rest = "The paths show what the documents say about the subject."
    return _banner("none", "", "No sure answer", [], text_html(rest, "hl-muted") + working_html(conclusion))


def headline(conclusion: Conclusion) -> str:
    """A long list of documents is cut, since they are all listed under it."""
    answer = conclusion.short_answer or ""
    return shortened(answer, _LONGEST_LIST) if conclusion.matches else answer


def working_html(conclusion: Conclusion) -> str:
    """The formula, and how the documents fell. A count never hides those that do not say."""
    html = text_html(conclusion.working, "hl-working") if conclusion.working else ""
    if tally := conclusion.tally:
        total = tally.matching + tally.not_matching + tally.not_saying
        said = f"Of {counted(total, 'document')}: {tally.matching:,} matching · {tally.not_matching:,} not matching"
        unsaid = f"{tally.not_saying:,} not saying"
        html += f"<div>{said} · {f'<mark>{unsaid}</mark>' if tally.not_saying else unsaid}</div>"
    return html


def superseded_html(conclusion: Conclusion) -> str:
    if not (older := conclusion.superseded):
        return ""
    when = f", of {older.date:%Y-%m-%d}," if older.date else ""
    return (
        f'<div class="hl-older" dir="auto">An older document{when} says <b>{escape(older.short_answer or "")}</b>: '
        f"{escape(older.document)}</div>"
    )


def evidence_html(evidence: Evidence) -> str:
    said = cell_html(evidence.cell) if evidence.cell else quote_html(evidence.sentence, [evidence.value])
    return said + (citation_html(evidence.citation) if evidence.citation else "")


def fan_html(parts: Iterable[Evidence]) -> str:
    """For where there are no buttons: a slide, or a downloaded file."""
    heads = ((part, ": ".join(filter(None, (part.name, part.value)))) for part in parts)
    return "".join(f'<div class="hl-claim"><b>{escape(head)}</b></div>{evidence_html(part)}' for part, head in heads)


def _bridges(path: Fact) -> list[str]:
    """Between two forms, what they share. The forms themselves only lead to it."""
    forms = {step.edge.source for step in path.steps if step.edge.type == FIELD}
    return [step.to_name for step in path.steps[:-1] if step.to_id not in forms] or list(path.nodes[1:-1])


def _statement(step: Hop) -> str:
    source, target = (step.from_name, step.to_name) if step.forward else (step.to_name, step.from_name)
    return f"{source} {step.edge.wording} {target}"


def _banner(kind: str, label: str, words: str, paths: Sequence[Fact], grounds: str) -> str:
    label = label and f'<span class="hl-label">{label}</span>'
    return (
        f'<div class="hl-conclusion {kind}"><div class="hl-verdict">{label}'
        f'<b dir="auto">{escape(words)}</b>{strength_html(*paths) if paths else ""}</div>'
        f'<div class="hl-grounds">{grounds}</div></div>'
    )


def _grounds(conclusion: Conclusion) -> str:
    if working := working_html(conclusion):
        return working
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
