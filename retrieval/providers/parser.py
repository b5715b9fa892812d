"""The spaCy pipeline that parses sentences and finds names: where it comes from, and running it."""

import asyncio
import json
import logging
import re
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from retrieval.errors import ProviderError
from retrieval.providers.model_files import refuse_if_offline
from retrieval.records.base import Progress, no_progress

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# Pipelines load only in the release of spaCy that they were trained for.
_RELEASE = "3.8"
_PUBLISHED_NAME = re.compile(r"[a-z]{2,3}(?:_[a-z]+){3}")
_SENTENCES_A_BATCH = 128
_LEMMA_TABLES = ("index", "exc", "rules")
_WORD_CLASSES = ("noun", "verb", "adj", "adv")
# Other languages' pipelines give universal tags, of which terms need only these.
_PENN_TAGS = {"NOUN": "NN", "PROPN": "NNP", "ADJ": "JJ", "VERB": "VBZ", "AUX": "VBZ"}
_loading = threading.Lock()
# A pipeline keeps the batch in hand as its own state, so threads must take turns.
_running = threading.Lock()

log = logging.getLogger(__name__)


class Parse(NamedTuple):
    """For each word of a sentence: its tag, its dependency label, and the position of its head."""

    tags: list[str]
    deps: list[str]
    heads: list[int]


class Parser:
    def __init__(self, pipeline: "Language") -> None:
        self._pipeline, self.vocab = pipeline, pipeline.vocab
        self.language: str = pipeline.meta["lang"]
        # English has Penn tags, which say more than universal ones. The rules that derive those are slow.
        self._tag = "TAG" if self.language == "en" else "POS"
        self._not_for_parsing = ["ner", "lemmatizer", *(["attribute_ruler"] if self.language == "en" else [])]
        shared = getattr(dict(pipeline.pipeline).get("tok2vec"), "listening_components", ())
        needed = {"ner", "entity_ruler", "transformer", *(["tok2vec"] if "ner" in shared else [])}
        self._not_for_names = [name for name in pipeline.pipe_names if name not in needed]
        lookups: Any = getattr(dict(pipeline.pipeline).get("lemmatizer"), "lookups", None)
        has_dictionary = self.language == "en" and lookups is not None and "lemma_index" in lookups
        self._lemma_tables = [lookups.get_table(f"lemma_{name}") for name in _LEMMA_TABLES] if has_dictionary else []
        self._dictionary = {
            kind: frozenset(self._lemma_tables[0][kind]) if has_dictionary else frozenset() for kind in _WORD_CLASSES
        }

    def tokens(self, sentence: str) -> list[tuple[int, int]]:
        """The start and end of each word or mark."""
        return [(t.idx, t.idx + len(t)) for t in self._pipeline.make_doc(sentence) if not t.is_space]

    def tokenise(self, sentence: str) -> "Doc":
        return self._pipeline.make_doc(" ".join(sentence.split()))

    def annotate(
        self, sentences: Sequence["Doc"], progress: Progress = no_progress, *, with_names: bool = True
    ) -> None:
        """Give each `Doc`, as one sentence, its Penn tags, its tree and its entities."""

        def run(batch: Sequence["Doc"]) -> list["Doc"]:
            for doc in batch:
                starts: Any = np.array([1] + [-1] * (len(doc) - 1)).astype("uint64")
                doc.from_array(["SENT_START"], starts)
            docs = list(self._pipeline.pipe(batch, disable=self._not_for_parsing))
            for token in (token for doc in docs if self._tag == "POS" for token in doc):
                token.tag_ = _PENN_TAGS.get(token.pos_, token.pos_)
            # Most of a textbook's sentences have no capital but the first, and are spared the search for names.
            named = [doc for doc in docs if with_names and (doc[0].tag_ == "NNP" or _has_later_capital(doc))]
            list(self._pipeline.pipe(named, disable=self._not_for_names))
            # What the models worked with is several times the size of the rest.
            for doc in docs:
                doc.tensor, doc.user_data = np.zeros((0,), np.float32), {}
            return docs

        _in_batches(run, sentences, "Parsing", progress)

    def parse(self, sentences: Sequence[Sequence[str]], progress: Progress = no_progress) -> list[Parse]:
        """Each item is the words of one sentence, and the parser is told so."""
        from spacy.tokens import Doc

        vocab = self._pipeline.vocab

        def run(batch: Sequence[Sequence[str]]) -> list[Parse]:
            docs = [Doc(vocab, list(words), sent_starts=[i == 0 for i in range(len(words))]) for words in batch]
            parses = []
            for doc in self._pipeline.pipe(docs, disable=self._not_for_parsing):
                tags, deps = (
                    [vocab.strings[id_] for id_ in doc.to_array(name).tolist()] for name in (self._tag, "DEP")
                )
                steps = doc.to_array("HEAD").astype("int64").tolist()
                parses.append(Parse(tags, deps, [index + step for index, step in enumerate(steps)]))
            return parses

        return _in_batches(run, sentences, "Parsing", progress)

    def lemma(self, word: str, word_class: str) -> str | None:
        """The dictionary form of a lower-case noun, verb, adj or adv, or None if the dictionary has no such word."""
        if not self._lemma_tables:
            return None
        _, exceptions, rules = (table.get(word_class) or {} for table in self._lemma_tables)
        by_rule = (word.removesuffix(old) + new for old, new in rules if word.endswith(old))
        forms = (*exceptions.get(word, ()), word, *by_rule)
        return next((form for form in forms if form in self._dictionary[word_class]), None)


def _has_later_capital(doc: "Doc") -> bool:
    words = doc.to_array(["ORTH", "LOWER"])[1:]
    return bool((words[:, 0] != words[:, 1]).any())


def _in_batches[S, T](
    run: Callable[[Sequence[S]], list[T]], sentences: Sequence[S], stage: str, progress: Progress
) -> list[T]:
    results: list[T] = []
    for batch in batched(sentences, _SENTENCES_A_BATCH):
        progress(stage, len(results), len(sentences))
        with _running, _blas().limit(limits=1):
            results += run(batch)
    return results


@cache
def _blas() -> Any:
    """Its threads gain nothing on matrices this small, and spin while they wait."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def load_parser(model: str, progress: Progress = no_progress) -> Parser:
    with _loading:
        return _load(fetch(model, progress))


def fetch(model: str, progress: Progress = no_progress) -> Path | str:
    """The pipeline's folder or installed package. One that is not on this machine is downloaded, once."""
    if (folder := Path(model).expanduser()).is_dir():
        return folder
    if model.isidentifier() and find_spec(model):
        return model
    if not _PUBLISHED_NAME.fullmatch(model):
        raise ProviderError(
            f"The parser {model} is not a folder, an installed package or the name of a spaCy pipeline. "
            "Check HOPLIGHT_PARSER_MODEL."
        )
    from huggingface_hub import cached_assets_path

    folder = cached_assets_path("hoplight", "spacy", _RELEASE) / model
    if not folder.is_dir():
        progress(f"Downloading the parser {model}", 0, 1)
        _download(model, folder)
        progress(f"Downloading the parser {model}", 1, 1)
    return folder


def _download(model: str, folder: Path) -> None:
    """The folder appears whole or not at all."""
    failures = []
    for source, download in (("conda-forge", _from_conda_forge), ("Hugging Face", _from_hugging_face)):
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            try:
                download(model, Path(scratch)).rename(folder)
            except Exception as error:  # Both clients let their HTTP libraries' own errors through.
                log.debug("Could not download %s from %s", model, source, exc_info=True)
                failures.append(f"{source}: {type(error).__name__}")
        # Another process may have got there first.
        if folder.is_dir():
            return
    raise ProviderError(
        f"Could not download the parser {model} ({'; '.join(failures)}), so nothing was changed. Check the connection "
        "and try again, or set HOPLIGHT_PARSER_MODEL to the folder of a spaCy pipeline."
    )


def _from_hugging_face(model: str, scratch: Path) -> Path:
    """Its copy is often for an older spaCy, so the release is looked at before the rest is fetched."""
    from huggingface_hub import hf_hub_download, snapshot_download

    refuse_if_offline(f"spacy/{model}", "meta.json")
    stated = Path(hf_hub_download(f"spacy/{model}", "meta.json", local_dir=scratch / model)).read_bytes()
    if not (version := json.loads(stated)["version"]).startswith(f"{_RELEASE}."):
        raise LookupError(f"Its release is {version}")
    return Path(snapshot_download(f"spacy/{model}", local_dir=scratch / model, ignore_patterns="*.whl"))


def _from_conda_forge(model: str, scratch: Path) -> Path:
    from huggingface_hub import is_offline_mode
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    if is_offline_mode():
        raise ConnectionError("HF_HUB_OFFLINE is set")

    async def download() -> None:
        gateway = Gateway(cache_dir=scratch / "index")
        found = await gateway.query(["conda-forge"], ["noarch"], [f"spacy-model-{model} {_RELEASE}.*"], recursive=False)
        newest = max((record for records in found for record in records), key=lambda r: (r.version, r.build_number))
        await download_and_extract(Client(), newest.url, scratch / model, newest.sha256)

    # On a thread of its own, since the caller's may be running an event loop, as a notebook's is.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, download()).result()
    (config,) = (scratch / model).glob("site-packages/*/*/config.cfg")
    return config.parent


@cache
def _load(location: Path | str) -> Parser:
    import spacy

    try:
        pipeline = spacy.load(location)
    except (OSError, ValueError, ImportError, AttributeError) as error:
        raise ProviderError(
            f"The parser {location} cannot be loaded ({error}). Set HOPLIGHT_PARSER_MODEL to a spaCy pipeline."
        ) from error
    # NumPy multiplies twice as fast as the BLIS that comes with spaCy.
    for model in (component.model for _, component in pipeline.pipeline if hasattr(component, "model")):
        for layer in model.walk() if hasattr(model, "walk") else ():
            layer.ops.use_blis = False
    return Parser(pipeline)
