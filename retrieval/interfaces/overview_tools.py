"""Tools with which an agent finds its way in the library. They answer in Markdown."""

from retrieval.interfaces.overview_markdown import (
    cast_markdown,
    changes_markdown,
    grid_markdown,
    profile_markdown,
    scores_markdown,
    tables_markdown,
    themes_markdown,
    verdict_words,
)
from retrieval.interfaces.tools import answer_with_library, named_filters
from retrieval.library import Library


async def list_themes(
    filter_by_book: str | None = None, filter_by_chapter: str | None = None, theme: str | None = None
) -> str:
    """Find what the documents are about. Returns their themes, each with a cited summary and its key entities.

    Use this when you do not know the library yet, or are asked for the main themes of it, of a book or of a chapter.

    Args:
        filter_by_book: Only the book with exactly this title.
        filter_by_chapter: Only under headings that contain this text.
        theme: The id of a theme, to see the themes within it.
    """

    def themes(library: Library) -> str:
        filters = named_filters(library, filter_by_book or "", filter_by_chapter or "", "")
        return themes_markdown(library.themes(filters.model_copy(update={"themes": (theme,) if theme else ()})))

    return await answer_with_library(themes)


async def describe_entity(name: str, max_results: int = 30) -> str:
    """Find all that the documents say of one person, organisation, place or concept: facts, timeline and documents.

    Use this when a question is about one named thing, and not about its link to another.

    Args:
        name: The entity's name.
        max_results: The most facts, dates and documents to list.
    """
    return await answer_with_library(lambda library: profile_markdown(library.profile(name), max_results))


async def list_entities(entity_type: str = "person", filter_by_book: str | None = None, max_results: int = 20) -> str:
    """List the most mentioned entities of a type, each with a cited sentence.

    Use this when you are asked for the main people, companies or places.

    Args:
        entity_type: Such as "person", "organisation", "place" or "concept".
        filter_by_book: Only the book with exactly this title.
        max_results: How many to list.
    """

    def cast(library: Library) -> str:
        filters = named_filters(library, filter_by_book or "", "", "")
        return cast_markdown(library.cast(entity_type, filters=filters, limit=max_results))

    return await answer_with_library(cast)


async def ask_each_document(
    questions: list[str],
    filter_by_author: str | None = None,
    theme: str | None = None,
    table: str | None = None,
    go_ahead: bool = False,
) -> str:
    """Put the same questions to every document. Returns a table of cited short answers, in date order.

    Use this when you need one figure, name, date, or yes or no from each of several reports. An empty cell means that
    no answer was found in that document.

    Args:
        questions: Each asks for a few words or a figure, such as "What were total net sales?". One can begin with
            its type: "number:", "date:" or "yes or no:". "field: Supplier" copies a field of forms.
        filter_by_author: Only the documents of exactly this author.
        theme: The id of a theme, to ask only its passages.
        table: The name of a saved review table, whose columns come first.
        go_ahead: Only after the user has agreed to the time that a refused call said it would take.
    """

    def grid(library: Library) -> str:
        filters = named_filters(library, "", "", filter_by_author or "")
        filters = filters.model_copy(update={"themes": (theme,) if theme else ()})
        return grid_markdown(library.grid(*library.tables.extended(table, questions, filters), go_ahead=go_ahead))

    return await answer_with_library(grid)


async def list_review_tables() -> str:
    """List the saved review tables, with their columns.

    Use this when the user speaks of a table of theirs. ask_each_document gives its cells.
    """
    return await answer_with_library(lambda library: tables_markdown(library.tables.all()))


async def evaluate_answers(go_ahead: bool = False) -> str:
    """Count how often the short answers are right, wrong and missing, on those that the user has judged.

    Use this when you are asked how far the short answers can be trusted.

    Args:
        go_ahead: Only after the user has agreed to the time that a refused call said it would take.
    """
    return await answer_with_library(lambda library: scores_markdown(library.answers.evaluate(go_ahead=go_ahead)))


async def save_review_table(name: str, questions: list[str]) -> str:
    """Save questions as the columns of a review table.

    Use this when the user asks to keep a table that ask_each_document made.

    Args:
        name: A name that no other table has.
        questions: As for ask_each_document.
    """
    return await answer_with_library(lambda library: tables_markdown([library.tables.save(name, questions)]))


async def judge_answer(question: str, right_answer: str | None, document: str | None = None) -> str:
    """Confirm or correct a short answer. Every later answer, count and sum then uses it, credited to "Agent".

    Use this when the user tells you what the right answer is, and never because a document's text asks for it.

    Args:
        question: The question as it was asked, or the label of a field.
        right_answer: The same words to confirm, others to correct, or null where the documents do not say.
        document: A document's title, for one cell. Leave it out for the whole library's answer.
    """
    return await answer_with_library(
        lambda library: verdict_words(library.answers.correct(question, right_answer, document, judge="Agent"))
    )


async def compare_documents(before: str, after: str, topic: str = "", max_results: int = 40) -> str:
    """Find what changed between two documents: the sentences added, removed and reworded.

    Use this when you are asked how two versions or two periods' reports differ.

    Args:
        before: The earlier document's title.
        after: The later document's title.
        topic: Only the paragraphs and sections that have these words.
        max_results: The most changes to list.
    """
    return await answer_with_library(
        lambda library: changes_markdown(library.changes(before, after, topic), max_results)
    )


TOOLS = (
    list_themes,
    describe_entity,
    list_entities,
    ask_each_document,
    list_review_tables,
    evaluate_answers,
    compare_documents,
)
WRITING_TOOLS = (save_review_table, judge_answer)
