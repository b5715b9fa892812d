"""An answer that is being written."""

import threading
from typing import Self

from retrieval.answer.writing import Writer
from retrieval.errors import InputError
from retrieval.providers.llm import message
from retrieval.records.answer import Answer, Reference


class AnswerStream:
    """Iterate for the response's pieces, which join to make `answer().response`.

    It needs no store, so any thread may read it, at any pace. Closing or dropping it ends the LLM's request.
    """

    def __init__(self, writer: Writer) -> None:
        # The answer before it is written: the rewritten question, keywords, context, funnel and notices.
        self.draft = writer.draft
        self._writer = writer
        self._pieces = writer.pieces()
        self._reading, self._closed = threading.Lock(), False

    @property
    def references(self) -> tuple[Reference, ...]:
        """Every passage that the response may cite, known before its first word."""
        return self._writer.references

    @property
    def prompt(self) -> str:
        """All that an LLM is sent: its instructions, then the question and its context."""
        return f"{self._writer.instructions}\n\n{message(self._writer.data)}"

    def answer(self) -> Answer:
        """The checked answer. Whatever has not been read yet is written first."""
        for _ in self:
            pass
        if self._writer.answer is None:
            raise InputError("The stream was closed before its answer was complete.")
        return self._writer.answer

    def close(self) -> None:
        """Never waits: a read that is under way in another thread closes the stream as it returns."""
        self._closed = True
        if self._reading.acquire(blocking=False):
            try:
                self._pieces.close()
            finally:
                self._reading.release()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        try:
            with self._reading:
                return next(self._pieces)
        finally:
            if self._closed:
                self.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
