"""The ``xlcverify`` command, and the one place where errors become exit codes."""

import copy
import gc
import os
import sys
import traceback
from importlib import import_module
from keyword import iskeyword

import click

from xlcverify._version import __version__
from xlcverify.claims.verdicts import EXIT_BAD_INPUT, EXIT_FAULT, EXIT_INTERRUPTED, EXIT_REFUTED
from xlcverify.cli.streams import complain, drop_output, prepare_streams
from xlcverify.support.errors import InputError, RejectedBundleError

_COMMANDS = (
    "demo",
    "import",
    "show",
    "explain",
    "ffa",
    "paxp",
    "precision",
    "reasons",
    "certify",
    "prove",
    "recheck",
    "verify",
    "compare",
    "fuzz",
)
_EXIT_BROKEN_PIPE = 141


class _Commands(click.Group):
    """Start-up is most of a short run, so only the command that is asked for is imported."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        from xlcverify.cli.paths import guarded

        module = import_module(f"xlcverify.cli.{cmd_name}{'_' * iskeyword(cmd_name)}")
        command: click.Command = copy.copy(module.command)
        command.callback = guarded(module.command.callback)
        return command

    def invoke(self, ctx: click.Context) -> None:
        """Python and Click both exit 1 on trouble, and 1 means "refuted"."""
        prepare_streams()
        try:
            code = super().invoke(ctx)
            sys.stdout.flush()
        except click.exceptions.Exit:
            raise
        except click.UsageError as error:
            complain(
                f"error: {error.format_message()} See '{(error.ctx or ctx).command_path} --help'."
            )
            code = EXIT_BAD_INPUT
        except InputError as error:
            complain(f"error: {error}")
            code = EXIT_BAD_INPUT
        except RejectedBundleError as error:
            complain(f"error: {error}")
            code = EXIT_REFUTED
        except KeyboardInterrupt:
            complain("interrupted")
            code = EXIT_INTERRUPTED
        except BrokenPipeError:
            drop_output()
            code = _EXIT_BROKEN_PIPE
        except ChildProcessError as error:
            complain(f"error: {error}; finished rows are kept, and --resume completes a bundle")
            code = EXIT_FAULT
        except OSError as error:
            complain(f"error: the system reported: {error}")
            code = EXIT_FAULT
        except Exception:  # noqa: BLE001
            traceback.print_exc()
            complain("internal fault: this is a bug in xlcverify, and nothing more was confirmed")
            code = EXIT_FAULT
        ctx.exit(code)


def _version(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        from xlcverify.bundle.joined_checker import checker_sha256

        click.echo(f"xlcverify {__version__}\ncheck.py SHA-256 {checker_sha256()}")
        ctx.exit()


@click.group(
    "xlcverify",
    cls=_Commands,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "max_content_width": 100,
        "show_default": True,
    },
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_version,
    help="Show the version, and the checker's SHA-256.",
)
def group() -> None:
    """Explain linear, naive Bayes and boosted-tree decisions, and prove the explanations right.

    Exit codes: 0 certified or unchecked, 1 refuted, 2 bad input, 3 inconclusive, 70 internal fault.
    """


def main() -> None:
    os.environ.setdefault(
        "OPENBLAS_NUM_THREADS", "1"
    )  # Starting its threads costs more than they save.
    gc.set_threshold(50_000)  # A batch of rows is thousands of lists, none of them in a cycle.
    group(prog_name="xlcverify")
