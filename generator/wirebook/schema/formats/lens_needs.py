"""Holding the schemas to what the lenses' code asks of them."""

from __future__ import annotations

from collections.abc import Iterator

from wirebook.errors import Diagnostic, suggestion
from wirebook_explorer.schema.formats import Format
from wirebook_explorer.schema.model import Schema


def lens_mistakes(schema: Schema) -> list[Diagnostic]:
    """One for each format's lens, or definition or check that a lens needs, that is missing."""
    reasons = dict.fromkeys(
        reason
        for declared in schema.formats.values()
        if declared.lens
        for reason in _mistakes(declared, declared.lens, schema)
    )
    return [Diagnostic(reason, "formats.toml") for reason in reasons]


def _mistakes(declared: Format, name: str, schema: Schema) -> Iterator[str]:
    # Imported here because loading a schema must not load the lenses.
    from wirebook_explorer.lenses import load_lens

    try:
        lens = load_lens(name)
    except LookupError as error:
        yield f'format "{declared.id}": {error.args[0]}'
        return
    for needed in lens.needs:
        if schema.find(needed) is None:
            hint = suggestion(needed, [*schema.messages, *schema.fields, *schema.enums], 0.8)
            yield f'{lens.__module__} needs "{needed}", which the schemas do not define{hint}'
    for rule in (*declared.rules, *declared.signs):
        if rule.kind == "check" and rule.check not in lens.checks:
            hint = suggestion(rule.check, lens.checks)
            yield f'format "{declared.id}": {lens.__module__} has no check "{rule.check}"{hint}'
