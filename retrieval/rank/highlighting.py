"""Where a query's terms stand in a passage, and the sentences that show them best."""

from collections.abc import Mapping, Sequence

from retrieval.records.search import Snippet
from retrieval.text.sentences import sentence_spans
from retrieval.text.spellings import spellings
from retrieval.text.words import Token, tokens

MAX_SNIPPETS = 3
_SNIPPET_CHARACTERS = 320
_LEAD_CHARACTERS = 80

Span = tuple[int, int]


def matches(text: str, weights: Mapping[str, float]) -> list[Token]:
    has_digits = any(map(str.isdigit, "".join(weights)))
    spelled = (*tokens(text), *spellings(text, with_values=has_digits))
    found = sorted((t for t in spelled if t.term in weights and not t.is_stop_word), key=lambda token: token.start)
    # A Chinese query's single characters are everywhere; its pairs are the words.
    paired = {character for term in weights if len(term) == 2 and _is_unspaced(term) for character in term}
    return [token for token in found if token.term not in paired]


def merged_spans(found: Sequence[Token]) -> tuple[Span, ...]:
    spans: list[Span] = []
    for token in found:
        if spans and token.start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(spans[-1][1], token.end))
        else:
            spans.append((token.start, token.end))
    return tuple(spans)


def snippets(text: str, found: Sequence[Token], weights: Mapping[str, float]) -> tuple[Snippet, ...]:
    """The sentences with the rarest matches, in reading order; with no match, the opening one."""
    inside = {(a, b): [token for token in found if a <= token.start < b] for a, b in sentence_spans(text)}
    worth = {span: sum(weights[term] for term in {token.term for token in held}) for span, held in inside.items()}
    best = [span for span in sorted(worth, key=lambda span: -worth[span]) if inside[span]][:MAX_SNIPPETS]
    return tuple(_snippet(text, span, inside[span]) for span in sorted(best) or list(inside)[:1])


def _snippet(text: str, sentence: Span, found: Sequence[Token]) -> Snippet:
    start, end = sentence
    if end - start > _SNIPPET_CHARACTERS:
        if found and found[0].start - _LEAD_CHARACTERS > start:
            start = found[0].start - _LEAD_CHARACTERS
            start = text.find(" ", start, found[0].start) + 1 or start
        if end - start > _SNIPPET_CHARACTERS:
            end = start + _SNIPPET_CHARACTERS
            end = max(text.rfind(" ", end - _LEAD_CHARACTERS, end), 0) or end
    spans = tuple((a - start, b - start) for a, b in merged_spans(found) if b <= end)
    return Snippet(text=text[start:end], highlights=spans)


def _is_unspaced(term: str) -> bool:
    return len(list(tokens(term))) > 1
