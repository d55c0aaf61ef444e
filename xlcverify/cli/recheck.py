import click

from xlcverify.audit.recheck import recheck
from xlcverify.cli.streams import say


@click.command("recheck")
@click.argument("bundle")
@click.option("--model", metavar="FILE", help="Your own JSON model, to compare with the bundle's.")
@click.option("--rows", metavar="FILE", help="Your own CSV rows, to compare with the bundle's.")
def command(bundle: str, model: str | None, rows: str | None) -> int:
    """Confirm a bundle and its report, with the installed checker."""
    outcome = recheck(bundle, model=model, rows=rows)
    say(outcome)
    return outcome.exit_code
