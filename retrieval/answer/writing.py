"""The response, piece by piece: written by an LLM, or quoted where there is none or it fails."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property

from retrieval.answer.citations import cited_numbers, flag_sentences
from retrieval.answer.follow_up import recent
from retrieval.answer.funnel import Funnel
from retrieval.answer.lines import context_lines
from retrieval.answer.quoting import Quoted, choose_quotations
from retrieval.answer.wording import NOT_COVERED, nothing_text, quotations_text
from retrieval.errors import ProviderError
from retrieval.providers.llm import Llm
from retrieval.providers.prompts import prose_prompt
from retrieval.records.answer import Answer, AnswerOptions, Reference, Turn
from retrieval.resources import Resources


@dataclass
class Writer:
    draft: Answer
    options: AnswerOptions
    history: Sequence[Turn]
    resources: Resources
    # IDF, for each of the question's terms.
    rarity: Mapping[str, float]
    # Set before the last piece is given.
    answer: Answer | None = None

    @property
    def instructions(self) -> str:
        return prose_prompt("answer_alone" if self._is_bypass else "answer")

    @property
    def data(self) -> dict[str, object]:
        asked = {
            "conversation": recent(self.history),
            "format": self.options.response_type,
            "wishes": self.options.user_prompt,
            "question": self.draft.rewritten_question,
        }
        return {**context_lines(self.draft.context), **{name: value for name, value in asked.items() if value}}

    @cached_property
    def references(self) -> tuple[Reference, ...]:
        """An LLM may cite any passage of the context. Quotations are known already, so only theirs are listed."""
        passages = self.draft.context.passages
        if self._llm:
            return passages
        quoted = dict.fromkeys(quotation.number for quotation in self._quoted.quotations)
        return tuple(passages[old - 1].model_copy(update={"number": new}) for new, old in enumerate(quoted, 1))

    def pieces(self) -> Generator[str]:
        answer, is_enough = self.draft, False
        if llm := self._llm:
            answer, is_enough = yield from self._write(llm)
        if not is_enough:
            answer = self._with_quotations(answer)
        cited = cited_numbers(answer.written) | {quotation.number for quotation in answer.quotations}
        references = tuple(held.model_copy(update={"cited": held.number in cited}) for held in self.references)
        self.answer = answer.model_copy(update={"references": references})
        if rest := answer.response[len(answer.written) :]:
            yield rest

    @property
    def _is_bypass(self) -> bool:
        return self.options.mode == "bypass"

    @property
    def _llm(self) -> Llm | None:
        """With no passage to cite, an LLM could only guess."""
        return self.resources.llm if self.draft.context.passages or self._is_bypass else None

    @cached_property
    def _quoted(self) -> Quoted:
        return choose_quotations(self.draft, self.rarity, self.resources.settings.reranker_model)

    def _write(self, llm: Llm) -> Generator[str, None, tuple[Answer, bool]]:
        """Ends with the checked answer, and whether it can stand without quotations."""
        funnel, written, notices = Funnel(), "", []
        try:
            with closing(llm.write(self.instructions, self.data)) as reply:
                for piece in reply:
                    written += piece
                    yield piece
        except ProviderError as error:
            if self._is_bypass and not written:
                raise
            notices.append(f"The LLM {'did not finish its' if written else 'gave no'} answer. {error}")
        known = {reference.number for reference in self.references}
        cites = not known.isdisjoint(cited_numbers(written))
        covered = cites or not written.lstrip("*_ ").startswith(NOT_COVERED.rstrip("."))
        is_checked = covered and not self._is_bypass
        if is_checked and not cites and not notices:
            notices.append("The LLM's answer cites no passage, so nothing in it could be checked.")
        flags = flag_sentences(written, known) if is_checked else ()
        funnel.passed("Write the answer", words=len(written.split()), flagged_sentences=len(flags))
        update = {
            "response": written,
            "written": written,
            "model": llm.name if written else None,
            "covered": covered,
            "flags": flags,
            "funnel": (*self.draft.funnel, *funnel.steps),
            "notices": (*self.draft.notices, *notices),
        }
        return self.draft.model_copy(update=update), self._is_bypass or not notices

    def _with_quotations(self, answer: Answer) -> Answer:
        quoted, passages = self._quoted, self.draft.context.passages
        numbers = {reference.id: reference.number for reference in self.references}
        quotations = tuple(
            q.model_copy(update={"number": numbers[passages[q.number - 1].id]}) for q in quoted.quotations
        )
        text = quotations_text(quotations, quoted.unmentioned) if quotations else nothing_text(self.draft)
        update = {
            "response": f"{answer.written}\n\n{text}" if answer.written else text,
            "quotations": quotations,
            "unmentioned": tuple(quoted.unmentioned),
            "covered": bool(quotations),
            "funnel": (*answer.funnel, *quoted.steps),
            "notices": (*answer.notices, *quoted.notices),
        }
        return answer.model_copy(update=update)
