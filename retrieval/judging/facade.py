"""A library's judging, in one place: all that the pages and the commands call."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from retrieval.errors import InputError
from retrieval.judging import agreement, evaluation, exporting, findings, importing, pooling, tuning
from retrieval.judging.files import ImportSource, questions_of, source_of
from retrieval.judging.findings import Findings
from retrieval.judging.grades import Grades, Questions
from retrieval.judging.items import Shown
from retrieval.judging.runs import Runs, Searcher
from retrieval.records.base import Progress, no_progress
from retrieval.records.evaluation import (
    Difference,
    Evaluation,
    EvaluationOptions,
    Tunable,
    TunedSetting,
    Tuning,
)
from retrieval.records.exchange import Export, ExportFormat, Imported, OnConflict
from retrieval.records.grading import (
    PoolTask,
    Review,
    Suggested,
)
from retrieval.records.judging import Contender, Finding, JudgedQuestion, LinkParameters
from retrieval.records.search import SearchOptions
from retrieval.resources import Resources
from retrieval.stores.preferences import Preferences


class Judging:
    def __init__(self, resources: Resources, searcher: Searcher) -> None:
        self._resources, self._catalog = resources, resources.catalog
        self._preferences = Preferences(resources.catalog)
        self.read_only = resources.settings.read_only
        self.questions = Questions(resources.catalog)
        self.grades = Grades(resources.catalog)
        self.findings = Findings(resources.catalog)
        self.runs = Runs(resources, searcher)
        self.pool = partial(pooling.pool, self.grades, self.runs)

    def add_questions(self, set_name: str, typed: str, uploads: Mapping[str, bytes] | None = None) -> Imported:
        """Typed one to a line, or in files by name. A known question keeps its judgments."""
        return self.import_(questions_of(typed, uploads or {}), name=set_name, on_conflict="replace")

    def import_(
        self,
        source: ImportSource | Mapping[str, bytes],
        *,
        name: str | None = None,
        judge: str | None = None,
        skip_unknown: bool = False,
        on_conflict: OnConflict = "ask",
    ) -> Imported:
        """`name` is for the set or the run, and `judge` for the grades. Both default to the source's."""
        source = source if isinstance(source, ImportSource) else source_of(source)
        return importing.import_source(
            self._catalog, source, name, judge, skip_unknown=skip_unknown, on_conflict=on_conflict
        )

    def export(self, format_: ExportFormat, options: EvaluationOptions, judge: str | None = None) -> Export:
        """CSV has every judgment. The others have one grade an item: the combined one, or that of `judge`."""
        with self._catalog.snapshot() as tables:
            return exporting.export(tables, format_, options, judge)

    def export_notices(self, format_: ExportFormat, options: EvaluationOptions) -> list[str]:
        """What a format with one grade an item would leave out."""
        with self._catalog.snapshot() as tables:
            return exporting.combined_grades(tables, format_, options, None).notices

    def export_run(self, name: str) -> Export:
        with self._catalog.snapshot() as tables:
            return exporting.export_run(tables, name)

    def suggest(self, tasks: Sequence[PoolTask], progress: Progress = no_progress) -> Suggested:
        if (llm := self._resources.llm) is None:
            raise InputError("Suggested grades need an LLM. Choose one under “Language model”.")
        return pooling.suggest(self.grades, llm, self._resources.settings.llm_concurrency, tasks, progress)

    def review(self) -> Review:
        return agreement.review(self.grades.ledger())

    def judged_questions(self, options: EvaluationOptions) -> list[JudgedQuestion]:
        grades = self.grades.ledger().qrels(options.ranked, options.with_model).grades
        return [question for id_, question in self.questions.all(options.question_set).items() if id_ in grades]

    def evaluate(
        self, contenders: Sequence[Contender], options: EvaluationOptions, progress: Progress = no_progress
    ) -> Evaluation:
        known = list(self.questions.all(options.question_set).values())
        return evaluation.evaluate(self.runs, self.grades.ledger(), known, contenders, options, progress)

    def differences(self, found: Evaluation, baseline: str, measure: str) -> dict[str, Difference]:
        """Of each other contender from the baseline."""
        return evaluation.against(found, baseline, measure)

    def item_finding(
        self, question: str, shown: Shown, author: str, page: str = "", parameters: LinkParameters | None = None
    ) -> Finding:
        """It is stored only when it is kept."""
        return findings.item_finding(question, shown, author, page, parameters)

    def view_finding(
        self, question: str, page: str, parameters: LinkParameters, shown: Iterable[Shown], author: str
    ) -> Finding:
        return findings.view_finding(question, page, parameters, shown, author)

    def tune(self, strategy: Tunable, options: EvaluationOptions, progress: Progress = no_progress) -> Tuning:
        judged, ledger = self.judged_questions(options), self.grades.ledger()
        return tuning.tune(self.runs, judged, ledger, self.current_setting(), strategy, options, progress)

    def current_setting(self) -> TunedSetting:
        return tuning.setting_of(self._preferences.tuned())

    def apply_setting(self, setting: TunedSetting) -> None:
        kept = self._preferences.tuned().model_dump(exclude_unset=True)
        self._preferences.set_tuned(SearchOptions.model_validate(kept | setting.fields))
