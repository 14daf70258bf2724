"""`wirebook edit`."""

from __future__ import annotations

import re
import sys
from pathlib import Path

import click

from wirebook.api.storage.local_files import FileSource
from wirebook.cli.inputs import (
    Input,
    InputCommand,
    exit_status,
    input_options,
    report,
    settle_what_is_read,
)
from wirebook.cli.outputs import OUTPUT, is_same_file, save
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.document.document import Document
from wirebook_explorer.editing.draft import Draft

_ASSIGNMENT = re.compile(r"""((?:[^="']|"(?:[^"\\]|\\.)*"|'[^']*')+)=(.*)""", re.DOTALL)


class _InOrder(InputCommand):
    """Keeps the order in which options were given, since one edit can move what the next names."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["order"] = [each.name for each in self.make_parser(ctx).parse_args(list(args))[2]]
        return super().parse_args(ctx, args)


@click.command(
    "edit",
    cls=_InOrder,
    epilog="""\b
Examples:
  wirebook edit model.onnx --set 'graph.name="net"' --clear doc_string -o model.onnx
  wirebook edit rows.gz --set '[3].features.feature["label"].int64_list.value=[7]' -o new.gz
  wirebook edit payload.bin --as protobuf --set '#2.#1=5' -o new.bin""",
)
@input_options
@click.option(
    "--set",
    "sets",
    metavar="FIELD=VALUE",
    multiple=True,
    help="Set a field. VALUE is text format, so text needs its quotes. An index one past the "
    "end adds an element. May be repeated.",
)
@click.option(
    "--clear",
    "clears",
    metavar="FIELD",
    multiple=True,
    help="Remove a field, an element or a record. May be repeated.",
)
@click.option(
    "-o",
    "--output",
    required=True,
    type=OUTPUT,
    help="The file to write, which may be the input, or - for standard output.",
)
def command(input: Input, sets: tuple[str, ...], clears: tuple[str, ...], output: Path) -> None:
    """Change some fields, and leave every other byte as it is.

    FIELD is a path, such as graph.node[0].name. Edits are made in the order given, and the file's
    layers are put back. If one is refused, nothing is written.
    """
    waiting = {"sets": map(_assignment, sets), "clears": ((path, None) for path in clears)}
    order = click.get_current_context().meta["order"]
    edits = [next(waiting[name]) for name in order if name in waiting]
    document = input.open()
    settle_what_is_read(document)
    _refuse_harm(document, input, output)
    draft = Draft(document.file)
    for path, text in edits:
        try:
            draft.change(path, text)
        except InputError as refusal:
            raise InputError(
                f"Cannot {'clear' if text is None else 'set'} {path}. {refusal}"
            ) from None
    save(draft.pieces(), output)
    report(document.problems)
    sys.exit(exit_status(document.problems))


def _assignment(argument: str) -> tuple[str, str | None]:
    if not (match := _ASSIGNMENT.fullmatch(argument)):
        raise click.BadParameter(f"{argument!r} is not FIELD=VALUE.", param_hint="--set")
    return match[1].strip(), match[2]


def _refuse_harm(document: Document, input: Input, output: Path) -> None:
    """The output is one file's new bytes, so it must not replace an archive or a companion."""
    if len(document.files) > 1:
        raise click.UsageError("One file is edited at a time: name it, or choose it with --item.")
    sources = map(document.folder.source, document.folder.sources)
    paths = {each.name: each.path for each in sources if isinstance(each, FileSource)}
    own = paths.pop(document.file.name, None)
    is_own = own is not None and is_same_file(output, own)
    if not is_own and (
        input.is_at(output) or any(is_same_file(output, path) for path in paths.values())
    ):
        raise click.BadParameter(
            "it would overwrite another part of the input.", param_hint="--output"
        )
