"""A tour of what the commands tell, on a synthetic lender. Every answer is computed as it runs."""

import tempfile
from pathlib import Path

import click

from xlcverify.api import public
from xlcverify.api.certification import plan_certify
from xlcverify.api.demo_lender import APPLICATIONS, Lender
from xlcverify.claims.condition_text import equality
from xlcverify.cli import paths
from xlcverify.cli.output import Printer, coloured
from xlcverify.cli.streams import say
from xlcverify.results.base import Judged, RowError
from xlcverify.results.explanation import Explanation
from xlcverify.support.text import escaped


def _show(question: str, *results: Judged | RowError) -> None:
    say(question)
    for result in results:
        assert isinstance(result, Judged)
        say(coloured(result))


def _applicant(lender: Lender, number: int) -> tuple[dict[str, object], str]:
    """The row, and its cells as a line."""
    row = lender.applicants.iloc[number - 1].to_dict()
    return row, f"   {', '.join(equality(name, str(cell)) for name, cell in row.items())}"


def _explain_a_decline(lender: Lender) -> None:
    row, cells = _applicant(lender, 1)
    _show(f"1. Why this decision?  (explain)\n{cells}", public.explain(lender.model, row))
    question = "2. Which features matter? Each one's share of all such rules  (ffa)"
    _show(question, public.ffa(lender.model, row))


def _advise_on_a_closer_call(lender: Lender) -> None:
    row, cells = _applicant(lender, 3)
    (advice,) = public.explain(
        lender.model,
        lender.applicants,
        selection="3",
        actionable=True,
        immutable=["age", "arrears"],
    )
    assert isinstance(advice, Explanation)
    decision = lender.decision_on(row | dict(advice.changes))
    say(f"3. What would change this one?  (explain --actionable)\n{cells}")
    say(f"{coloured(advice)}  With that change, the pipeline itself says: {decision}\n")

    strongest = lender.strongest_by_shap(row, 2)
    claims = [{"row": 3, "explanations": [strongest]}]
    question = f"4. SHAP puts {' and '.join(strongest)} first. Are they enough?  (verify)"
    _show(question, *public.verify(lender.model, lender.applicants, claims))


def _ask_about_everyone(lender: Lender) -> None:
    proofs = public.prove(lender.model, increasing="income", independent_of="age")
    ordered = sorted(proofs, key=lambda proof: not proof.certified)
    _show("5. What is true of every possible applicant?  (prove)", *ordered)


def _hand_over(lender: Lender, output: str | None) -> int:
    folder = Path(tempfile.mkdtemp(prefix="xlcverify-demo-"))
    model, rows = folder / "credit.json", folder / "applicants.csv"
    public.save_model(lender.model, model)
    lender.applicants.to_csv(rows, index=False)
    say("6. Evidence that an auditor can check with Python alone  (certify -o)")
    run = plan_certify(public.load_model(model), rows, output=output or folder / "audit")
    code = Printer(quiet=True).show(run)
    say(f"\nTo go on, try: xlcverify reasons {escaped(str(model))} {escaped(str(rows))}")
    return code


@click.command("demo")
@click.option(
    "-o",
    "--output",
    type=paths.BUNDLE,
    metavar="BUNDLE",
    help="The bundle's folder. By default, a new temporary one.",
)
def command(output: str | None) -> int:
    """Fit a model on synthetic loan applications, question it, and write a report."""
    say(f"A logistic regression, fitted on {APPLICATIONS:,} synthetic loan applications.\n")
    lender = Lender()
    _explain_a_decline(lender)
    _advise_on_a_closer_call(lender)
    _ask_about_everyone(lender)
    return _hand_over(lender, output)
