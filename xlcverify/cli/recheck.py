import click

from xlcverify.bundle.recheck import recheck
from xlcverify.cli import options
from xlcverify.cli.streams import say


@click.command("recheck")
@click.argument("bundle")
@click.option("--model", metavar="FILE", help="Your own model, to compare with the bundle's.")
@click.option("--xmap", metavar="FILE", help="Names for an xpxlc model, if not beside it.")
@options.bounds
@click.option(
    "--same-as",
    multiple=True,
    metavar="FILE",
    help="Your own copy of a model that a property compares with. Repeatable.",
)
@click.option("--rows", metavar="FILE", help="Your own rows, to compare with the bundle's.")
@click.option("--id", "id_column", metavar="COLUMN", help="The column of --rows that has the ids.")
@click.option("--selection", metavar="1-10,25", help="The rows that were to be audited.")
@click.option(
    "--effort",
    metavar="N",
    type=int,
    default=1,
    help="Allow N times the usual work and memory for a claim (default: 1).",
)
@click.option(
    "--verified",
    is_flag=True,
    help="Also run the checker that is proved in Lean, which `make proofs` builds.",
)
@options.table_options
@options.missing_text
def command(
    bundle: str,
    model: str | None,
    xmap: str | None,
    bounds: tuple[str, ...],
    same_as: tuple[str, ...],
    rows: str | None,
    effort: int,
    verified: bool,
    **reading: str | None,
) -> int:
    """Confirm a bundle and its report, with the installed checker."""
    given_bounds = options.parse_bounds(bounds)
    outcome = recheck(
        bundle,
        model=model,
        rows=rows,
        xmap=xmap,
        bounds=given_bounds,
        effort=effort,
        same_as=same_as,
        verified=verified,
        **reading,
    )
    say(outcome)
    return outcome.exit_code
