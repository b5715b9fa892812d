"""Commands that score searches against the judgments."""

from typing import TYPE_CHECKING, Any

import click

from retrieval.interfaces.cli.common import (
    ProgressLine,
    json_option,
    library_option,
    open_library,
    show,
    show_json,
    tell,
    warn,
)
from retrieval.interfaces.cli.judgments import grade_options
from retrieval.interfaces.cli.options import given

if TYPE_CHECKING:
    from retrieval.judging.evaluation import Evaluation
    from retrieval.judging.tuning import Tunable

_k_option = click.option("-k", "--top-k", "k", type=int, help="The depth of each measure. [default: 10]")


@click.command("eval")
@click.option(
    "--strategy",
    "names",
    multiple=True,
    metavar="NAME",
    help="A strategy, saved settings or a saved run. Can be repeated; the first is the baseline. [default: all five]",
)
@_k_option
@click.option("--relevant-from", type=int, help="The least grade that counts as relevant. [default: 1]")
@grade_options
@click.option("--save", metavar="NAME", help="Save the one strategy's run, to compare with after a change.")
@json_option
@library_option
def eval_(names: tuple[str, ...], save: str | None, as_json: bool, **flags: Any) -> None:
    """Score searches against the judgments: nDCG, recall, precision, MRR (RR), MAP (AP) and Judged."""
    from retrieval.judging.evaluation import EvaluationOptions, evaluate
    from retrieval.judging.runs import BUILT_IN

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
        evaluation = evaluate(judging, contenders, options, progress)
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
@click.option("--set", "question_set", metavar="NAME", help="Only this question set.")
@click.option("--with-model", is_flag=True, help="Use model-labelled grades where no person gave one.")
@click.option("--apply", is_flag=True, help="Make the best settings the library's own, if they gain.")
@library_option
def tune(strategy: "Tunable", apply: bool, **flags: Any) -> None:
    """Search fusion weights, damping and reranker on the judgments, by cross-validation."""
    from retrieval.judging import tuning
    from retrieval.judging.evaluation import EvaluationOptions

    with open_library(must_exist=True) as library, ProgressLine() as progress:
        found = tuning.tune(library.judging, strategy, given(EvaluationOptions, flags), progress)
        if apply and found.is_worth_applying:
            tuning.apply_tuning(library.judging, found.best)
    warn(found.notices)
    show(f"Current: {found.current.describe(strategy)}\nBest:    {found.best.describe(strategy)}")
    show(f"Held-out {found.measure} on {found.questions:,} questions: {found.before:.3f} → {found.after:.3f}")
    show(found.verdict + (" Applied." if apply and found.is_worth_applying else ""))


def _show_evaluation(evaluation: "Evaluation") -> None:
    means = evaluation.means()
    baseline, width = next(iter(means)), max(map(len, means))
    show(f"{len(evaluation.questions):,} questions\n{'':{width}}" + "".join(f"{name:>11}" for name in means[baseline]))
    for name, figures in means.items():
        show(f"{name:{width}}" + "".join(f"{value:11.3f}" for value in figures.values()))
    if differences := evaluation.against(baseline, "nDCG"):
        show(f"\nnDCG@{evaluation.options.k} against {baseline} (wins/ties/losses; paired t-test, Holm's correction)")
    for name, found in differences.items():
        record, p = f"{found.wins}/{found.ties}/{found.losses}", "" if found.p is None else f" (p = {found.p:.2g})"
        show(f"{name:{width}}{found.mean:+11.3f}  {record:>14}  {found.verdict}{p}")


COMMANDS = (eval_, tune)
