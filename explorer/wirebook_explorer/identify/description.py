"""How a format is recognised, in words, for its page."""

from __future__ import annotations

from wirebook_explorer.core.limits import PROBE_FIELDS, PROBE_STRING_BYTES
from wirebook_explorer.core.wording import listed
from wirebook_explorer.identify.criteria import FORMAT_REQUIREMENTS
from wirebook_explorer.schema.formats import Format
from wirebook_explorer.schema.model import Schema

_CONTAINER_RULES = {
    "tfrecord": "the file starts with a record length and its masked CRC-32C, perhaps inside "
    "compression; the rules below apply to its first records",
    "bundle": "the file ends with the magic number of a sorted table's footer",
}


def describe_rules(schema: Schema, format: Format) -> list[tuple[str, str]]:
    """What is checked and what must hold, as Markdown, for everything that recognition enforces."""
    rows = []
    if format.names:
        names = listed([f"`{name}`" for name in format.names], "or")
        rows.append(("Usual names", f"are {names}, but the content decides"))
    if format.signature:
        spelt = bytes.fromhex(format.signature).hex(" ").upper()
        rows.append(("Signature", f"is `{spelt}`, at the start of the file or of what it wraps"))
    if format.layers:
        layers = " around ".join(f"`{name}`" for name in format.layers)
        rows.append(("Usual layers", f"are {layers}, which are tried whatever the file looks like"))
    if format.container in _CONTAINER_RULES:
        rows.append(("Framing", _CONTAINER_RULES[format.container]))
    if format.container == "bundle":
        return rows
    for name in format.messages:
        message = schema.messages[name]
        subject = "Top level" if len(format.messages) == 1 else f"Top level, as `{message.name}`"
        rows.append((subject, f"{_ranges(sorted(message.by_number))} with the right wire type"))
    rows += [(f"`{rule.subject}`", rule.sentence) for rule in format.rules]
    if format.signs:
        signs = "; ".join(f"`{sign.subject}` {sign.sentence}" for sign in format.signs)
        rows.append(
            (
                "At least one sign",
                f"shows somewhere, unless the file's name is a usual one: {signs}",
            )
        )
    rows += [
        ("Nesting", f"agrees with the schemas in the first {PROBE_FIELDS:,} fields"),
        ("Strings", f"are valid UTF-8 in their first {PROBE_STRING_BYTES // 1024} KB"),
        *((each.name, each.says) for each in FORMAT_REQUIREMENTS if each.says),
    ]
    if format.any_payload:
        rows.append(("Other records", "keep the format, and open without a schema"))
    return rows


def _ranges(numbers: list[int]) -> str:
    """`fields 1 to 5 and 8 arrive`."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    words: list[str] = []
    for run in runs:
        words += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else map(str, run)
    return f"field {words[0]} arrives" if len(numbers) == 1 else f"fields {listed(words)} arrive"
