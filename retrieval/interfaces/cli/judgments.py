"""Commands that import and export judgments, score searches against them, and tune on them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from retrieval.errors import InputError
from retrieval.files import saving_as
from retrieval.interfaces.cli.opening import open_library
from retrieval.interfaces.cli.options import given, json_option, library_option, together
from retrieval.interfaces.cli.output import ProgressLine, show, show_json, tell, warn

if TYPE_CHECKING:
    from retrieval.records.evaluation import Evaluation, Tunable
    from retrieval.records.exchange import Export, ExportFormat, OnConflict

_PATH = click.Path(path_type=Path)
_k_option = click.option("-k", "--top-k", "k", type=int, help="The depth of each measure. [default: 10]")
_set_option = click.option("--set", "question_set", metavar="NAME", help="Only this question set.")
_model_option = click.option("--with-model", is_flag=True, help="Use model-labelled grades where no person gave one.")
_grade_options = together(
    _set_option,
    click.option("--kind", "ranked", type=click.Choice(["passages", "facts"]), help="[default: passages]"),
    _model_option,
)


@click.group()
@library_option
def judgments() -> None:
    """Import and export judgments, questions and runs."""


@judgments.command("import")
@click.argument("path", type=_PATH, required=False)
@click.option("--questions", type=_PATH, help="The questions, as JSONL, CSV or one to a line.")
@click.option("--name", help="For the question set or the run. [default: that of PATH]")
@click.option("--judge", help="Whose grades these are. [default: as the file says, or else the name]")
@click.option("--skip-unknown", is_flag=True, help="Leave out rows with an id that the library lacks.")
@click.option("--keep", "on_conflict", flag_value="keep", help="Where a judge's grade differs, keep the library's.")
@click.option("--replace", "on_conflict", flag_value="replace", help="Where a judge's grade differs, take the file's.")
@library_option
def import_(path: Path | None, questions: Path | None, on_conflict: "OnConflict | None", **flags: Any) -> None:
    """Import a BEIR folder, TREC qrels, a TREC run, or a spreadsheet with query, docid and rating."""
    from retrieval.judging.files import source_at
    from retrieval.judging.merging import ConflictError

    if path is None and questions is None:
        raise click.UsageError("Give a PATH, or --questions.")
    source = source_at(path, questions)
    only_questions = all(file.holds == "questions" for file in source.files)
    with open_library(create=only_questions, must_exist=True) as library:
        try:
            imported = library.judging.import_(source, on_conflict=on_conflict or "ask", **flags)
        except ConflictError as error:
            raise InputError(f"{error} The options are --judge NAME, --keep and --replace.") from error
    warn(imported.notices)
    show(imported.summary)


@judgments.command("export")
@click.argument("output", type=_PATH, required=False)
@click.option(
    "--format",
    "format_",
    type=click.Choice(["qrels", "csv", "quepid", "beir"]),
    help="csv holds every judgment; the others, one grade an item. [default: csv for OUTPUT.csv, else qrels]",
)
@click.option("--judge", help="This judge's grades, and not the combined ones.")
@click.option("--run", metavar="NAME", help="A saved run, as a TREC run, and no judgments.")
@_grade_options
@library_option
def export_(
    output: Path | None, format_: "ExportFormat | None", judge: str | None, run: str | None, **flags: Any
) -> None:
    """Print the judgments as TREC qrels, or write them to OUTPUT: a file, a .zip, or for BEIR a folder.

    OUTPUT gets a key beside it or in it, which another library needs to import it.
    """
    from retrieval.records.evaluation import EvaluationOptions

    format_ = format_ or ("csv" if output and output.suffix.lower() == ".csv" else "qrels")
    if format_ == "beir" and output is None:
        raise click.UsageError("A BEIR export needs an OUTPUT folder.")
    with open_library() as library:
        judging, options = library.judging, given(EvaluationOptions, flags)
        exported = judging.export(format_, options, judge) if run is None else judging.export_run(run)
    warn(exported.notices)
    if output is None:
        click.echo(exported.data, nl=False)
    else:
        _write(exported, output)


@click.command("eval")
@click.option(
    "--strategy",
    "names",
    multiple=True,
    metavar="NAME",
    help="A strategy, saved settings or a saved run. Can be repeated; the first is the baseline. [default: all five]",
)
@_k_option
@click.option("--relevant-from", type=int, help="The least grade that is relevant. [default: 2; 1 in 0/1 qrels]")
@_grade_options
@click.option("--save", metavar="NAME", help="Save the one strategy's run, to compare with after a change.")
@json_option
@library_option
def eval_(names: tuple[str, ...], save: str | None, as_json: bool, **flags: Any) -> None:
    """Score searches against the judgments: nDCG, recall, precision, MRR (RR), MAP (AP) and Judged."""
    from retrieval.judging.runs import BUILT_IN
    from retrieval.records.evaluation import EvaluationOptions

    options = given(EvaluationOptions, flags)
    if save is not None and len(names) != 1:
        raise click.UsageError("--save needs exactly one --strategy.")
    with open_library(must_exist=save is not None) as library, ProgressLine() as progress:
        judging = library.judging
        names = names or tuple(name for name in BUILT_IN[options.ranked] if name != "auto")
        contenders = judging.runs.named(names, options.ranked)
        if save is not None:
            questions = list(judging.questions.all(options.question_set).values())
            judging.runs.save(save, contenders[0], questions, options.ranked, options.k, progress)
            tell(f"Saved the run {save!r}.")
        evaluation = judging.evaluate(contenders, options, progress)
        stale = len(judging.grades.ledger().stale)
    warn(evaluation.notices)
    warn([f"Items whose text has changed or gone since they were judged: {stale:,}."] if stale else [])
    if not evaluation.questions:
        warn([f"No {options.ranked} are graded yet. Use the Judge page, or `hoplight judgments import`."])
    if as_json:
        show_json(evaluation.means())
    elif evaluation.questions:
        _show_evaluation(evaluation)


@click.command()
@click.option("--strategy", type=click.Choice(["hybrid", "graph"]), default="hybrid", help="graph tunes damping too.")
@_k_option
@_set_option
@_model_option
@click.option("--apply", is_flag=True, help="Make the best settings the library's own, if they gain.")
@library_option
def tune(strategy: "Tunable", apply: bool, **flags: Any) -> None:
    """Search fusion weights, damping and reranker on the judgments, by cross-validation."""
    from retrieval.records.evaluation import EvaluationOptions

    with open_library(must_exist=True) as library, ProgressLine() as progress:
        found = library.judging.tune(strategy, given(EvaluationOptions, flags), progress)
        if apply and found.is_worth_applying:
            library.judging.apply_setting(found.best)
    warn(found.notices)
    show(f"Current: {found.current.describe(strategy)}\nBest:    {found.best.describe(strategy)}")
    show(f"Held-out {found.measure} on {found.questions:,} questions: {found.before:.3f} → {found.after:.3f}")
    show(found.verdict + (" Applied." if apply and found.is_worth_applying else ""))


def _show_evaluation(evaluation: "Evaluation") -> None:
    from retrieval.judging.evaluation import against

    means = evaluation.means()
    baseline, width = next(iter(means)), max(map(len, means))
    show(f"{len(evaluation.questions):,} questions\n{'':{width}}" + "".join(f"{name:>11}" for name in means[baseline]))
    for name, figures in means.items():
        show(f"{name:{width}}" + "".join(f"{value:11.3f}" for value in figures.values()))
    if differences := against(evaluation, baseline, "nDCG"):
        show(f"\nnDCG@{evaluation.options.k} against {baseline} (wins/ties/losses; paired t-test, Holm's correction)")
    for name, found in differences.items():
        record, p = f"{found.wins}/{found.ties}/{found.losses}", "" if found.p is None else f" (p = {found.p:.2g})"
        show(f"{name:{width}}{found.mean:+11.3f}  {record:>14}  {found.verdict}{p}")


def _write(exported: "Export", output: Path) -> None:
    from retrieval.judging.files import key_beside

    if output.suffix.lower() == ".zip":
        files = {output: exported.archive}
    elif len(exported.files) == 1:
        files = {output: exported.data} | ({key_beside(output): exported.key} if exported.key else {})
    else:
        files = {output / name: data for name, data in exported.files_and_key.items()}
        if taken := [path for path in files if path.exists()]:
            raise InputError(f"{taken[0]} exists, and would be overwritten. Give a new folder.")
    with saving_as(output):
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    tell(f"Wrote {', '.join(map(str, files))}.")


COMMANDS = (judgments, eval_, tune)
