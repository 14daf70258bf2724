"""Saying what a file is when it is not protobuf that can be read, and what to do about it."""

from __future__ import annotations

import re

from wirebook_explorer.core.limits import MAX_LAYERS, MAX_TEXT_BYTES
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.text import CONTROL, HOLE, HOLE_MESSAGE, TextMistake, decode_text
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.framing.bundle.footer import is_bundle
from wirebook_explorer.identify import signatures
from wirebook_explorer.identify.candidates import Candidate
from wirebook_explorer.identify.files import UnknownFile
from wirebook_explorer.identify.readings import Reading
from wirebook_explorer.identify.registry import LINES
from wirebook_explorer.identify.request import Request
from wirebook_explorer.layers.base import Likelihood, Spelling, Unwrapped
from wirebook_explorer.layers.notations import TextFormat, field_names
from wirebook_explorer.layers.text import text_head, text_problem
from wirebook_explorer.wire.scan import scan
from wirebook_explorer.wire.values import is_utf8

_SHARD_NAME = re.compile(r"\.data-\d{5}-of-\d{5}$", re.IGNORECASE)
_LOST_BYTES = re.compile("[\ufffd\x80-\x9f]")
"""What a binary file's high bytes become when it is read as UTF-8 or Latin-1 and saved as text."""
_IF_THE_START_IS_DAMAGED = "If only its start is damaged, say what it is to read the rest."
_TELLING_SPELT_BYTES = 16
_ONLY_IN_TEXT_FORMAT = re.compile(r"^[ \t]*\w+[ \t]+[{\[]", re.MULTILINE)
"""A name and a bracket with no colon between, which YAML does not allow."""


def most_certain(candidates: list[Candidate]) -> Candidate:
    """The file with only those layers undone that are beyond doubt."""

    def certainty(candidate: Candidate) -> tuple[int, int]:
        sure = [
            index for index, each in enumerate(candidate.layers, 1) if _is_sure(each, candidate)
        ]
        depth = max(sure, default=0)
        return depth, depth - len(candidate.layers)

    return max(candidates, key=certainty)


def _is_sure(layer: Unwrapped, candidate: Candidate) -> bool:
    if isinstance(layer.layer, Spelling) and not candidate.is_requested:
        is_long = layer.source.available(_TELLING_SPELT_BYTES) == _TELLING_SPELT_BYTES
        is_bytes = not layer.layer.names_fields and not list(layer.problems)
        return is_long and is_bytes and layer.likelihood >= Likelihood.LIKELY
    return layer.likelihood == Likelihood.CERTAIN and layer.layer is not LINES


def diagnose(
    stored: Source, candidates: list[Candidate], best: Reading | None, request: Request
) -> UnknownFile | None:
    """None if the `best` reading should stand; or, without one, the type that the user chose."""
    if best and (best.candidate.is_requested or (best.is_sound and (best.type or request.choice))):
        return None
    inner = most_certain(candidates) if candidates else Candidate((), stored)
    if inner.records is not None and best:
        return None
    if inner.named or inner.records is not None:
        inner = Candidate((), stored)
    problem = _known_cause(inner, best)
    if problem is None and best is None:
        is_obeyed = (
            request.choice and candidates and (request.layers is not None or not inner.is_printable)
        )
        problem = None if is_obeyed else _unexplained(inner)
    if problem is None:
        return None
    problem = _json_mistake(candidates) or problem
    # What is left inside a damaged layer is unrecognised for that reason alone.
    errors = inner.errors()
    reasons = [each.note or each.layer.reason for each in inner.layers]
    return UnknownFile(
        stored=stored,
        source=inner.source,
        unwrapped=inner.layers,
        reasons=[*reasons, (errors or [problem])[0].message],
        found=[] if errors else [problem],
    )


def _json_mistake(candidates: list[Candidate]) -> Problem | None:
    """Where JSON that starts with a known field's name stops being JSON."""
    unparsed = (
        each
        for each in candidates
        if each.named and not (each.named[1].known or each.named[1].misfits)
    )
    errors = (error for each in unparsed for error in each.errors())
    return next((error for error in errors if error.code == "bad-json"), None)


def _known_cause(inner: Candidate, best: Reading | None) -> Problem | None:
    """What the file can positively be told to be. That outweighs a guess or a damaged reading."""
    source, head = inner.source, inner.head
    text = text_head(head)
    is_spelt = best is not None and len(best.candidate.layers) > len(inner.layers)
    named = signatures.binary_signature(head)
    if text and not (is_spelt and best and (best.type or best.is_sound)):
        named = named or signatures.text_signature(text)
    if not named and _SHARD_NAME.search(source.name) and not (best and best.format):
        named = "This is a checkpoint's data shard: bare values. Open it with its .index file."
    if not named and not (best and (best.is_sound or is_spelt)) and _is_re_encoded(head):
        named = (
            "This looks like binary data that was re-encoded as text, by an editor or a shell "
            "redirection, which cannot be undone. Save or fetch it again as binary."
        )
    return Problem.at(source, None, "not-protobuf", named) if named else None


def _is_re_encoded(head: bytes) -> bool:
    """Binary data is seldom valid text. This is, but for what no text holds."""
    is_wide = head.startswith((b"\xff\xfe", b"\xfe\xff"))
    if not is_wide and not is_utf8(head, whole=False):
        return False
    text = decode_text(head, "ignore") if is_wide else head.decode("utf-8", "ignore")
    return bool(CONTROL.search(text)) and (is_wide or bool(_LOST_BYTES.search(text)))


def _unexplained(inner: Candidate) -> Problem:
    source, head = inner.source, inner.head

    def problem(code: str, message: str) -> Problem:
        return Problem.at(source, None, code, message)

    if len(inner.layers) >= MAX_LAYERS:
        return problem("limit", f"It is wrapped in more than {MAX_LAYERS} layers.")
    if not head:
        return problem("empty", "The file is empty. Its download or write failed.")
    if not head.strip(b"\0"):
        why = "The file starts with nothing but zeros: its download or write never finished."
        return problem("unrecognised", f"{why} {_IF_THE_START_IS_DAMAGED}")
    if is_bundle(source):
        return problem("not-protobuf", "This is a LevelDB-style table, not a message.")
    text = text_head(head)
    if text is None:
        damage = scan(source, 0, source.size, 1000)[1]
        where = f": for the field at offset {damage.offset:,}, {damage.reason}" if damage else ""
        why = f"This is not protobuf, nor any format that Wirebook knows{where}."
        return problem("unrecognised", f"{why} {_IF_THE_START_IS_DAMAGED}")
    if source.available(MAX_TEXT_BYTES + 1) > MAX_TEXT_BYTES:
        why = f"This is text of more than {byte_size(MAX_TEXT_BYTES)}, the limit for text."
        return problem("limit", f"{why} Save it as binary protobuf.")
    if HOLE in text:
        return text_problem(
            source.name, TextMistake.at(text, text.index(HOLE), HOLE_MESSAGE), "zero-filled"
        )
    return problem("not-protobuf", _what_text_it_is(text))


def _what_text_it_is(text: str) -> str:
    names, declared = field_names(text), TextFormat().declared_type(text)
    if not names and not declared:
        return signatures.plain_text(text)
    other = "This is text format of another schema"
    if declared:
        what = f"{other}: its header names {declared}, which is not here."
    elif _ONLY_IN_TEXT_FORMAT.search(text):
        what = f"{other}: it starts with “{names[0]}”, and its names fit no known format."
    else:
        what = (
            "This could be YAML, or text format of another schema: it starts with "
            f"“{names[0]}”, and its names fit no known format."
        )
    return (
        f"{what} Text format cannot be read without its schema; if that is here, name its message."
    )
