"""Taking documents out of a library, with or without what quotes them."""

from collections.abc import Sequence

from retrieval.resources import Resources
from retrieval.stores.change import changing
from retrieval.stores.tables import Tables

_QUOTED = "removed and quoted"


def remove(resources: Resources, ids: Sequence[str], *, with_quotes: bool = False) -> tuple[str, ...]:
    """In one commit. Says so if some of the text stays. Hold the writer lock, then index and scrub."""
    with changing(resources.catalog) as change:
        if with_quotes:
            change.tables.quotes.delete(ids)
        left = change.tables.quotes.of(ids)
        change.delete_documents(ids)
        change.tables.vectors.drop_unused()
        if left:
            change.tables.meta.set(_QUOTED, sorted({*change.tables.meta.get(_QUOTED, ()), *ids}))
    if not left:
        return ()
    return (f"Removed text is still quoted in {left.words}. `hoplight remove --with-quotes` takes that too.",)


def removed_and_quoted(tables: Tables) -> list[str]:
    """Ids of the documents that were removed while something quoted them, and have not come back."""
    return [id_ for id_ in tables.meta.get(_QUOTED, ()) if not tables.documents.exists(id_)]
