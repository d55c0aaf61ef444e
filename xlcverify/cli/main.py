"""The ``xlcverify`` command, and the one place where errors become exit codes."""

import functools
import os
import sys
import traceback
from collections.abc import Callable
from typing import Annotated, Any

import typer

from xlcverify._version import __version__
from xlcverify.cli import certify, demo, explain, ffa, show
from xlcverify.cli.output import complain, prepare_streams
from xlcverify.model.errors import InputError
from xlcverify.model.verdicts import EXIT_BAD_INPUT, EXIT_FAULT, EXIT_INTERRUPTED

_EXIT_BROKEN_PIPE = 141

app = typer.Typer(
    help="Explain a linear or naive Bayes classifier's decisions, and prove the explanations right.\n\n"
    "Exit codes: 0 certified or unchecked, 1 refuted, 2 bad input, 3 inconclusive, 70 internal fault.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _drop_output() -> None:
    """Keep Python from failing again on the same stream as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _with_exit_code(command: Callable[..., int]) -> Callable[..., None]:
    """Python and Typer both exit 1 on trouble, and 1 means "refuted"."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        try:
            code = command(**arguments)
            sys.stdout.flush()
        except InputError as error:
            complain(f"error: {error}")
            code = EXIT_BAD_INPUT
        except KeyboardInterrupt:
            complain("interrupted")
            code = EXIT_INTERRUPTED
        except BrokenPipeError:
            _drop_output()
            code = _EXIT_BROKEN_PIPE
        except OSError as error:
            complain(f"error: {error}; check the free space and where the output goes")
            _drop_output()
            code = EXIT_FAULT
        except Exception:  # noqa: BLE001
            traceback.print_exc()
            complain("internal fault: this is a bug in xlcverify, and nothing more was confirmed")
            code = EXIT_FAULT
        raise typer.Exit(code)

    return run


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"xlcverify {__version__}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    prepare_streams()


_COMMANDS: dict[str, Callable[..., int]] = {
    "demo": demo.command,
    "show": show.command,
    "explain": explain.command,
    "ffa": ffa.command,
    "certify": certify.command,
}
for _name, _command in _COMMANDS.items():
    app.command(_name)(_with_exit_code(_command))


def main() -> None:
    app(prog_name="xlcverify")
