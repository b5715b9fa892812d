"""A follow-up that only names other values, such as "And in Munich?", as the whole question that it stands for."""

from collections.abc import Sequence
from dataclasses import replace

from retrieval.sql.asked import parts_of
from retrieval.sql.database import Database
from retrieval.sql.values import SURE_VALUE, match_values
from retrieval.sql.words import AskedWord, Part, phrase, read_words

# Any other word that the earlier question lacks may change its sense: "not in Munich", "before 2020".
_OPENERS = frozenset({"and", "what", "how", "about", "the"})


def made_whole(database: Database, parts: Sequence[Part]) -> list[Part]:
    """The parts, with each such follow-up merged into the turn before it."""
    asked = [part.text for part in reversed(parts) if part.origin != "hint"]
    whole = asked[:1]
    for turn in asked[1:]:
        if merged := _with_values_of(database, whole[-1], turn):
            whole[-1] = merged
        else:
            whole.append(turn)
    _, *rest = parts_of(asked[-1], "".join(part.text for part in parts if part.origin == "hint"), whole[:-1])
    return [replace(parts[0], text=whole[-1]), *rest]


def _with_values_of(database: Database, earlier: str, follow_up: str) -> str:
    """Empty unless each of its values takes the place of exactly one that is stored in the same column."""
    old_words, new_words = read_words([Part(earlier)]), read_words([Part(follow_up)])
    old, new = _columns_by_phrase(database, old_words), _columns_by_phrase(database, new_words)
    harmless = _OPENERS | {word.folded for word in old_words if word.is_stop}
    if any(word.folded not in harmless for at, word in enumerate(new_words) if not any(at in span for span in new)):
        return ""
    swaps: dict[range, str] = {}
    for span, columns in new.items():
        places = [place for place, others in old.items() if columns & others]
        if len(places) != 1 or places[0] in swaps:
            return ""
        swaps[places[0]] = phrase(new_words[span.start : span.stop])
    for place in sorted(swaps, key=lambda place: -place.start):
        earlier = earlier[: old_words[place.start].start] + swaps[place] + earlier[old_words[place[-1]].end :]
    return earlier if swaps else ""


def _columns_by_phrase(database: Database, words: Sequence[AskedWord]) -> dict[range, set[int]]:
    """The phrases that surely are stored values. Of two that overlap, the likelier."""
    found: dict[range, set[int]] = {}
    for match in match_values(database, words, None):
        is_free = match.span in found or not any(at in span for span in found for at in match.span)
        if match.span and match.sureness >= SURE_VALUE and is_free:
            found.setdefault(match.span, set()).add(match.stored.place)
    return found
