"""`wirebook encode`."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path

import click

from wirebook.cli.console import complain, safe
from wirebook.cli.inputs import Input, InputCommand, input_options, is_input, report
from wirebook.cli.outputs import OUTPUT, save
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.problems import ChoiceError
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.document.contents import open_sources
from wirebook_explorer.document.document import Document
from wirebook_explorer.editing.wrapping import layers_to_write, wrapped
from wirebook_explorer.identify.files import Located
from wirebook_explorer.layers.base import Layer
from wirebook_explorer.layers.signature import Signature
from wirebook_explorer.layers.text import read_text
from wirebook_explorer.schema.formats import Format


@click.command(
    "encode",
    cls=InputCommand,
    epilog="""\b
Examples:
  wirebook encode graph.pbtxt --as tf-graphdef -o graph.pb
  wirebook encode rows.jsonl --as tensorflow.Example --wrap gzip,tfrecord -o rows.gz
  echo 'id: 7' | wirebook encode - --schemas protos --as shop.Order --wrap base64 -o -""",
)
@input_options
@click.option(
    "--wrap",
    metavar="A,B",
    help="Layers to put around the messages, outermost first. Default: those that the format "
    "declares, if --as names one.",
)
@click.option(
    "-o",
    "--output",
    required=True,
    type=OUTPUT,
    help="The file to write, or - for standard output.",
)
def command(input: Input, wrap: str | None, output: Path) -> None:
    """Turn text format, JSON or JSON Lines into binary.

    --as names the message that the text holds. If the text has any mistake, nothing is written and
    the exit status is 1.
    """
    if input.as_ is None:
        raise click.UsageError("Say which message or format the text is, with --as.")
    document = input.open()
    if is_input(output, input, document):
        raise click.BadParameter("it would overwrite the input.", param_hint="--output")
    document = _as_text(document, input)
    finish(document.analyse())
    problems = [
        replace(p, severity="error") if p.code == "missing-required" else p
        for p in document.problems
    ]
    report(problems)
    if any(problem.severity == "error" for problem in problems):
        sys.exit(1)
    found = [
        each for file in document.files for each in file.messages() if isinstance(each, Located)
    ]
    messages = [each.source.read(each.start, each.end - each.start) for each in found]
    try:
        layers = _layers(wrap, document.schema.formats.get(input.as_), messages)
        chunks = wrapped(messages, document.file.message, layers)
    except ChoiceError as error:
        raise click.BadParameter(safe(str(error)), param_hint="--wrap") from None
    if any(layer.name == "confluent" for layer in layers):
        complain("warning", "The Confluent header names schema 1. Your registry's id may differ.")
    save(chunks, output)


def _as_text(document: Document, input: Input) -> Document:
    """Text that was taken for something else is read again, so that its mistakes are located."""
    if input.layers or {"text", "json"} & set(document.file.layers):
        return document
    stored = document.file.stored
    is_json = read_text(stored).content.lstrip().startswith("{")
    copy = BytesSource(stored.read(0, stored.size), stored.name)
    return open_sources(document.schema, [copy], input.as_, "json" if is_json else "text")


def _layers(wrap: str | None, format: Format | None, messages: list[bytes]) -> list[Layer]:
    """A format's signature goes where --wrap names it, and otherwise at the very start."""
    names = [] if wrap is None else [word.strip() for word in wrap.split(",")]
    if format is None:
        return layers_to_write(names)
    if wrap is None:
        names = format.layers or ([] if format.container == "message" else [format.container])
    is_in_the_message = all(each.startswith(bytes.fromhex(format.signature)) for each in messages)
    if not is_in_the_message and Signature.name not in names:
        names = [Signature.name, *names]
    return layers_to_write(names, format.signature)
