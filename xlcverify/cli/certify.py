from xlcverify.audit.attribute import Certify
from xlcverify.cli.options import RowArguments, with_shared
from xlcverify.cli.output import run_task


@with_shared
def command(shared: RowArguments) -> int:
    """Find and confirm every AXp and CXp of each row, with FFA."""
    return run_task(Certify(), shared)
