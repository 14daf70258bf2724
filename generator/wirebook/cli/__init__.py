"""The `wirebook` command. Subcommands are in `commands/`; the other modules serve them."""

from __future__ import annotations

import gc
from importlib import import_module
from typing import Any

import click

from wirebook.api.storage.urls import without_credentials
from wirebook.cli.endings import outlive_readers, unwinding_on_signals
from wirebook.errors import BuildError
from wirebook_explorer.core.problems import InputError, TransferError

_GROUPS = {
    "Commands that read a file": ("open", "inspect", "decode", "query", "stats", "compare"),
    "Commands that write a file": ("export", "encode", "edit", "infer"),
    "Commands for a site": ("init", "build", "serve", "check"),
    "Commands for schemas": ("diff", "sync"),
}
_COMMANDS = [name for names in _GROUPS.values() for name in names]
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def _load(name: str) -> click.Command:
    command: click.Command = import_module(f"{__name__}.commands.{name}").command
    return command


def _summary(name: str) -> str:
    return (_load(name).help or "").partition("\n")[0]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Lists the commands by group, each with the whole first line of its help."""
        width = max(map(len, _COMMANDS))
        for title, names in _GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), _summary(name)) for name in names])

    def main(self, *arguments: Any, **options: Any) -> Any:
        """Commands make millions of small objects and few cycles, so those are sought seldom."""
        usual = gc.get_threshold()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        try:
            return super().main(*arguments, **options)
        finally:
            gc.set_threshold(*usual)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        """Bad input is printed plainly. Anything else is a bug, and keeps its traceback."""
        outlive_readers()
        try:
            with unwinding_on_signals():
                return super().invoke(ctx)
        except click.UsageError as error:  # It may quote a file's name, from a shell's pattern.
            from wirebook.cli.console import safe

            message = safe(without_credentials(error.format_message()))
            raise click.UsageError(message, error.ctx) from None
        except BuildError as error:
            mistakes = [str(diagnostic) for diagnostic in error.diagnostics]
        except (InputError, TransferError) as error:
            mistakes = [str(error)]
        except OSError as error:
            mistakes = [f"{error.filename}: {error.strerror}" if error.filename else str(error)]
        from wirebook.cli.console import complain

        for mistake in mistakes:
            complain("error", mistake)
        raise click.exceptions.Exit(1)


@click.group(
    "wirebook",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""\b
Examples:
  wirebook open logs/              show a file or a folder in the explorer
  wirebook inspect model.onnx      say what it is, and what is wrong with it
  wirebook decode model.onnx       print it as JSON
  wirebook stats train.tfrecord    summarise each column of a data set
  wirebook serve                   browse the built-in reference and explorer
  wirebook build protos/ -o site   make the same site for your own schemas

Each command has its own --help, with examples.""",
)
@click.version_option(package_name="wirebook")
def main() -> None:
    """Read protobuf files, and document their schemas.

    TensorFlow, TensorBoard and ONNX formats are built in. For any other, give your .proto files,
    or read it without a schema.
    """
