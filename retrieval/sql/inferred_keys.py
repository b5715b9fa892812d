"""Foreign keys that nobody declared: the names must suggest one, and the values must bear it out."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from retrieval.records.grounding import Column, ForeignKey, Schema, Table
from retrieval.sql.words import abbreviates, name_words, stem
from retrieval.stores.databases.contract import DatabaseReader

KEY_WORDS = frozenset("id key code cd no nr num number ref fk pk uuid guid sk".split())
_SUPERIORS = frozenset("parent manager mgr supervisor boss reports mentor previous prev next".split())
# Real data has a few orphans.
_CONTAINED = 0.8
# Without a likeness of names, this many different texts must all be found.
_TEXTS_THAT_PROVE = 5

type Samples = Mapping[tuple[str, str], Sequence[str]]


def inferred_keys(schema: Schema, samples: Samples, reader: DatabaseReader) -> list[ForeignKey]:
    """`samples` has some distinct values of each column, with 7.0 written as 7."""
    declared = {(key.table, column) for key in schema.keys for column in key.columns}
    free = [(t, c) for t in schema.tables for c in t.columns if c.distinct and (t.name, c.name) not in declared]
    best: dict[tuple[str, str], tuple[float, ForeignKey]] = {}
    for target, key in _unique_columns(schema):
        likely = [(t, c, likeness) for t, c in free if c is not key and (likeness := _likeness(t, c, target, key))]
        wanted = {value for table, column, _ in likely for value in samples[table.name, column.name]}
        stored = (value.removesuffix(".0") for value, _, _ in reader.values(target.name, key.name))
        held = wanted.intersection(stored) if likely else set()
        for table, column, likeness in likely:
            sample, place = samples[table.name, column.name], (table.name, column.name)
            share = sum(value in held for value in sample) / len(sample)
            if share >= _CONTAINED and likeness + share > best.get(place, (0.0,))[0]:
                best[place] = likeness + share, _key(table, [column], target, [key])
    composite = list(_composite_keys(schema, declared))
    return _one_way([*composite, *(key for _, key in sorted(best.values(), key=lambda found: -found[0]))])


def without_key_words(name: str) -> tuple[str, ...]:
    """What a key column is about: "cust" for "custId", "cust_no" and "custid"."""
    words = name_words(name)
    if len(words) == 1 and words[0].endswith("id") and len(words[0]) > 4 and words[0] not in KEY_WORDS:
        return (words[0][:-2],)
    return tuple(word for word in words if word not in KEY_WORDS)


def _unique_columns(schema: Schema) -> Iterator[tuple[Table, Column]]:
    for table in schema.tables:
        primary = [column for column in table.columns if column.is_primary]
        for position, column in enumerate(table.columns):
            is_keylike = position == 0 or _is_keylike(column)
            is_unique = column.distinct == table.rows > 0
            if not table.is_view and is_unique and (primary == [column] or is_keylike):
                yield table, column


def _is_keylike(column: Column) -> bool:
    return without_key_words(column.name) != name_words(column.name)


def _likeness(table: Table, column: Column, target: Table, key: Column) -> float:
    """How strongly the names say that the column points at the key. 0 if they do not."""
    about, target_words = without_key_words(column.name), name_words(target.name.rpartition(".")[2])
    key_about = without_key_words(key.name)
    if table is target:
        return 0.7 if key is table.columns[0] and _SUPERIORS.intersection(about or name_words(column.name)) else 0.0
    if not about:
        return 0.0
    is_targets_own = not key_about or _ends_alike(target_words, key_about) or key.is_primary
    is_own_key = column.distinct == table.rows and _ends_alike(name_words(table.name), about) and not table.is_view
    if is_own_key:
        return 0.0
    if is_targets_own and _ends_alike(about, target_words) and (_is_keylike(column) or column.texts or key.is_primary):
        return 1.0
    if key_about and _is_keylike(column) and _ends_alike(about, key_about):
        return 0.9 if is_targets_own else 0.6
    if name_words(column.name) == name_words(key.name) and (key.is_primary or column.distinct < column.filled):
        return 0.5 if key.is_primary or key.texts else 0.0
    proves = column.texts >= _TEXTS_THAT_PROVE and column.distinct < column.filled and column.distinct <= key.texts
    return 0.1 if proves and not any(example.isdigit() for example in column.examples) else 0.0


def _ends_alike(words: Sequence[str], ending: Sequence[str]) -> bool:
    """Whether "billing cust" ends as "customers" does."""
    if stem("".join(words)) == stem("".join(ending)):
        return True
    pairs = zip(reversed(words), reversed(ending), strict=False)
    return 0 < len(ending) <= len(words) and all(
        stem(one) == stem(other) or abbreviates(one, other) or abbreviates(other, one) for one, other in pairs
    )


def _composite_keys(schema: Schema, declared: set[tuple[str, str]]) -> Iterator[ForeignKey]:
    """A table that has every column of another's composite primary key."""
    primaries = {table.name: [column for column in table.columns if column.is_primary] for table in schema.tables}
    joined = {frozenset((key.table, key.to_table)) for key in schema.keys}
    targets = [table for table in schema.tables if len(primaries[table.name]) > 1]
    for table, target in product(schema.tables, targets):
        own = {name_words(column.name): column for column in table.columns}
        primary = primaries[target.name]
        columns = [own[words] for column in primary if (words := name_words(column.name)) in own]
        is_free = any((table.name, column.name) not in declared for column in columns)
        is_new = table is not target and frozenset((table.name, target.name)) not in joined
        if len(columns) == len(primary) and is_free and is_new:
            yield _key(table, columns, target, primary)


def _key(table: Table, columns: Sequence[Column], target: Table, to_columns: Sequence[Column]) -> ForeignKey:
    return ForeignKey(
        table=table.name,
        columns=tuple(column.name for column in columns),
        to_table=target.name,
        to_columns=tuple(column.name for column in to_columns),
        is_declared=False,
    )


def _one_way(keys: Sequence[ForeignKey]) -> list[ForeignKey]:
    """Of two unique columns that hold each other's values, the likelier direction."""
    kept: dict[frozenset[tuple[str, str]], ForeignKey] = {}
    for key in keys:
        kept.setdefault(frozenset(key.ends), key)
    return list(kept.values())
