"""Themes, profiles, grids and changes as Markdown, for agents and for the terminal."""

from collections.abc import Sequence

from retrieval.interfaces.markdown import notes
from retrieval.records.documents import Citation
from retrieval.records.grid import GridCell, ReaderScore, ReviewTable, Verdict
from retrieval.records.overview import Cast, CitedSentence, DocumentChanges, EntityProfile, Theme
from retrieval.text.markdown import inline


def themes_markdown(themes: Sequence[Theme]) -> str:
    blocks = []
    for theme in themes:
        lines = [f"## {inline(theme.name)} (theme {theme.id}, {theme.passages:,} passages)", "", theme.summary, ""]
        lines += [f"- [{n}] {inline(sentence.citation.text)}" for n, sentence in enumerate(theme.sentences, 1)]
        lines += [f"- Key entities: {inline('; '.join(theme.entities))}"] if theme.entities else []
        lines += [f"- Part: {inline(part.name)} (theme {part.id})" for part in theme.themes]
        blocks.append("\n".join(lines))
    return "\n\n".join([*(blocks or ["There are no passages, and so no themes."]), *notes(*themes)])


def profile_markdown(profile: EntityProfile, limit: int) -> str:
    """`limit` is the most facts, documents and dates that are listed."""
    entity, name = profile.entity, inline(profile.entity.name)
    blocks = [f"# {name} ({inline(entity.type)}, {entity.passages:,} passages)"]
    blocks += [_quoted(entity.description, entity.description_source)] if entity.description_source else []
    blocks += [f"Also called: {inline('; '.join(entity.aliases))}"] if entity.aliases else []
    facts = []
    for group in profile.groups:
        for fact in group.facts:
            one, other = (name, inline(fact.other))[:: 1 if group.outgoing else -1]
            said = _quoted(fact.relations[0].description, fact.relations[0].citation)
            facts.append(f"{one} **{inline(group.wording)}** {other}: {said}")
    sections = {
        "Facts": facts,
        "Timeline": [f"**{inline(fact.when)}**: {_cited(fact)}" for fact in profile.timeline],
        "Likely duplicates": [inline(other.name) for other in profile.duplicates],
        "Documents": [f"{inline(each.document)} ({each.passages:,} passages)" for each in profile.documents],
    }
    return "\n\n".join(
        [*blocks, *(f"## {title}\n\n{_cut(items, limit)}" for title, items in sections.items() if items)]
    )


def cast_markdown(cast: Cast) -> str:
    lines = [
        f"- **{inline(entity.name)}** ({entity.passages:,} passages)"
        + (f": {_quoted(entity.description, entity.description_source)}" if entity.description_source else "")
        for entity in cast.entities
    ]
    rest = [f"- And {cast.total - len(lines):,} more."] if cast.total > len(lines) else []
    return "\n".join([*lines, *rest]) or "No entity has this type."


def grid_markdown(cells: Sequence[GridCell]) -> str:
    if not cells:
        return "There are no documents to ask."
    questions = list(dict.fromkeys(cell.question for cell in cells))
    rows: dict[str, list[str]] = {}
    for cell in cells:
        source = (cell.citation.source or "text") if cell.citation else ""
        about = "; ".join(filter(None, (source, cell.status)))
        said = f"{cell.short_answer or ''} ({about})".lstrip() if about else cell.short_answer or ""
        rows.setdefault(cell.document_id, [cell.document, str(cell.date or "")]).append(said)
    header, *body = (
        f"| {' | '.join(inline(text, '|') for text in row)} |"
        for row in (["Document", "Date", *questions], *rows.values())
    )
    return "\n\n".join(["\n".join([header, "| --- " * (len(questions) + 2) + "|", *body]), *notes(*cells)])


def tables_markdown(tables: Sequence[ReviewTable]) -> str:
    lines = (f"- **{inline(table.name)}**: {inline(' · '.join(table.columns))}" for table in tables)
    return "\n".join(lines) or "No review table is saved."


def verdict_words(verdict: Verdict) -> str:
    answer = "the documents do not say" if verdict.answer is None else f"“{verdict.answer}”"
    done = "Corrected" if verdict.is_correction else "Confirmed"
    return f"{done} by {verdict.judge}: “{verdict.question}”: {answer}."


def scores_markdown(scores: Sequence[ReaderScore]) -> str:
    if not any(score.right or score.misses for score in scores):
        return "No answer has been confirmed or corrected yet."
    rows = (f"| {inline(s.reader, '|')} | {s.right:,} | {s.wrong:,} | {s.silent:,} |" for s in scores)
    return "\n\n".join(["\n".join(["| Reader | Right | Wrong | Silent |", "| --- " * 4 + "|", *rows]), *notes(*scores)])


def changes_markdown(found: DocumentChanges, limit: int) -> str:
    """Changes of wording come before those of figures and dates alone."""
    about = f" on “{inline(found.topic)}”" if found.topic else ""
    if not found.changes and not found.unchanged:
        return f"Neither document has a sentence{about}."
    items = [
        "\n".join(
            [
                "Figures or dates changed" if change.figures_only else change.kind.capitalize(),
                *(
                    f"    - {side}: {_cited(s)}"
                    for side, s in (("Before", change.before), ("After", change.after))
                    if s
                ),
            ]
        )
        for change in sorted(found.changes, key=lambda change: change.figures_only)
    ]
    counts = f"{len(found.changes):,} changed, {found.unchanged:,} unchanged"
    return f"From {inline(found.before)} to {inline(found.after)}, sentences{about}: {counts}.\n\n{_cut(items, limit)}"


def _cut(items: Sequence[str], limit: int) -> str:
    shown = items[: max(limit, 0)]
    rest = [f"And {len(items) - len(shown):,} more."] if len(items) > len(shown) else []
    return "\n".join(f"- {item}" for item in (*shown, *rest))


def _cited(sentence: CitedSentence) -> str:
    return _quoted(sentence.text, sentence.citation)


def _quoted(text: str, citation: Citation) -> str:
    return f"“{inline(text)}” ({inline(citation.text)})"
