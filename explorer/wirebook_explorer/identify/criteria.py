"""The one scorer. A reading must meet every requirement, and the preferences rank those that do.

Each format's page prints the requirements, so what it says is what is applied.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from wirebook_explorer.core.limits import MAX_LAYERS
from wirebook_explorer.framing.bundle import BundleIndex
from wirebook_explorer.framing.records import RecordStream
from wirebook_explorer.identify.candidates import Candidate
from wirebook_explorer.identify.evidence import count_structure
from wirebook_explorer.identify.readings import Reading
from wirebook_explorer.layers.base import Likelihood, Spelling
from wirebook_explorer.schema.model import LEN
from wirebook_explorer.wire.scan import WIRE_TYPE, scan

KNOWN_FIELDS_PER_UNKNOWN_KIND = 3
KNOWN_FIELDS_PER_UNKNOWN = 2
SOUND_FIELDS_PER_FAULT = 12
FIELDS_BEFORE_DAMAGE = 4
RECORDS_BEFORE_DAMAGE = 3
STRUCTURE_BEFORE_DAMAGE = 10
EMPTY_RECORDS_PER_FILLED = 4
BYTES_BEFORE_A_MISSPELLING = 9


class Requirement(NamedTuple):
    name: str
    objection: Callable[[Reading], str | None]
    """Why a reading does not meet it, as a lower-case clause."""
    says: str = ""
    """For a format's page, as Markdown."""


class Preference(NamedTuple):
    name: str
    key: Callable[[Reading], Any]
    """Lower is better."""


# Requirements on the layers


def _repair_must_mend(reading: Reading) -> str | None:
    if not _is_repaired(reading):
        return None
    is_mended = all(error.code == "line-endings" for error in reading.candidate.errors())
    return None if is_mended and not reading.evidence.damage else "the repair does not mend it"


def _is_repaired(reading: Reading) -> bool:
    return any(each.layer.is_repair for each in reading.candidate.layers)


def _spelling_must_hold(reading: Reading) -> str | None:
    """Most words are valid base64, and many are hex for a letter or two."""
    candidate = reading.candidate
    spellings = [each for each in candidate.layers if isinstance(each.layer, Spelling)]
    if reading.type or not spellings:
        return None
    is_long = candidate.source.available(BYTES_BEFORE_A_MISSPELLING) == BYTES_BEFORE_A_MISSPELLING
    is_chance = spellings[0].likelihood < Likelihood.LIKELY and reading.disorder
    is_wrong = candidate.errors() or is_chance
    return "too little of it is spelt rightly" if is_wrong and not is_long else None


def _frames_must_hold_messages(reading: Reading) -> str | None:
    """Almost any bytes divide into frames, unless there are checksums."""
    candidate = reading.candidate
    records, filled = candidate.records, len(candidate.filled_records)
    if not isinstance(records, RecordStream) or records.has_checksums or candidate.named:
        return None
    if _is_mostly_empty(candidate):
        return "nearly all of its records are empty"
    if reading.is_sound:
        return None
    is_likely = candidate.layers[-1].likelihood >= Likelihood.LIKELY
    is_only_cut = candidate.sound_start == filled >= 2
    # A header of several bytes and then a whole message is already more than chance gives.
    enough = 1 if is_likely else RECORDS_BEFORE_DAMAGE
    is_mostly_sound = len(candidate.messages) >= max(RECORDS_BEFORE_DAMAGE, 0.75 * filled)
    has_type = reading.type and (
        candidate.sound_start >= 2 or reading.evidence.sound >= SOUND_FIELDS_PER_FAULT
    )
    if candidate.sound_start >= enough or is_only_cut or is_mostly_sound or has_type:
        return None
    return "too few of its frames hold messages"


def _is_mostly_empty(candidate: Candidate) -> bool:
    """The zeros of a wider header read as empty records, and then they come first."""
    are_filled = [start < end for start, end in candidate.first_records]
    filled, empty = are_filled.count(True), are_filled.count(False)
    if are_filled[:2] == [False, False]:
        return empty > filled
    is_established = candidate.sound_start >= RECORDS_BEFORE_DAMAGE
    return not is_established and empty > max(1, EMPTY_RECORDS_PER_FILLED * filled)


def _must_not_be_mere_text(reading: Reading) -> str | None:
    """A short message can be all printable, but so can much text pass for a message."""
    candidate, evidence = reading.candidate, reading.evidence
    if not candidate.is_printable:
        return None
    is_expected = reading.format or reading.request.choice or _is_unlike_a_text_file(candidate)
    is_exact = reading.is_sound and not evidence.faults and not evidence.unknown
    is_stream_of_a_type = reading.type and candidate.records
    return None if is_exact and (is_expected or is_stream_of_a_type) else "it is text"


def _is_unlike_a_text_file(candidate: Candidate) -> bool:
    """Text seldom starts with a newline, the commonest first tag, and it usually ends with one."""
    head = candidate.head
    if head.startswith(b"\n"):
        return True
    spans, _ = scan(candidate.source, 0, len(head))
    is_bare = not candidate.layers and not head.endswith(b"\n")
    return is_bare and all(span[WIRE_TYPE] == LEN for span in spans)


# Requirements on what a format declares about its outside


def _must_have_its_signature(reading: Reading) -> str | None:
    """Text that names the fields stands for the message alone, so it has no signature."""
    is_wanted = reading.format and reading.format.signature and not reading.candidate.named
    return "it lacks that format's signature" if is_wanted and not reading.has_signature else None


def _assumptions_must_be_its_own(reading: Reading) -> str | None:
    """A signature is taken off, and declared layers are assumed, only for their own format."""
    candidate = reading.candidate
    is_foreign = (candidate.signature is not None and not reading.has_signature) or (
        candidate.is_assumed and not reading.has_declared_layers
    )
    return "it is unwrapped as another format would be" if is_foreign else None


# Requirements on a message of a known type


def _must_have_fields(reading: Reading) -> str | None:
    return None if reading.evidence.known else "it has none of its fields"


def _must_have_what_is_required(reading: Reading) -> str | None:
    return reading.evidence.lack


def _faults_must_be_few(reading: Reading) -> str | None:
    evidence = reading.evidence
    are_few = evidence.sound >= SOUND_FIELDS_PER_FAULT * len(evidence.faults)
    return None if are_few else evidence.faults[0].reason


def _unknown_fields_must_be_few(reading: Reading) -> str | None:
    evidence = reading.evidence
    needed = max(
        KNOWN_FIELDS_PER_UNKNOWN_KIND * len(evidence.unknown_kinds),
        KNOWN_FIELDS_PER_UNKNOWN * evidence.unknown,
    )
    if evidence.known >= needed:
        return None
    return f"too many fields are unknown, such as {min(evidence.unknown_kinds)}"


def _must_show_a_sign(reading: Reading) -> str | None:
    is_named = reading.format and reading.format.is_named_by(reading.candidate.source.name)
    if reading.evidence.has_sign or reading.has_signature or (is_named and _is_flawless(reading)):
        return None
    return "its fields would fit, but nothing in it is particular to that format"


def _must_be_established_before_damage(reading: Reading) -> str | None:
    evidence = reading.evidence
    doubts = len(evidence.unknown_kinds) + evidence.oddities
    if evidence.damage is None or evidence.known >= FIELDS_BEFORE_DAMAGE * (1 + doubts):
        return None
    return f"at offset {evidence.damage.offset:,}, {evidence.damage.reason}"


def _is_flawless(reading: Reading) -> bool:
    return not reading.evidence.faults and not reading.evidence.unknown


# Requirements on a message without a schema


def _must_be_protobuf(reading: Reading) -> str | None:
    """Random bytes often parse for a field or two, so damage must come after some structure."""
    candidate, damage = reading.candidate, reading.evidence.damage
    if candidate.records is not None:
        return "it is a table" if isinstance(candidate.records, BundleIndex) else None
    if not candidate.head:
        return "it is empty"
    if damage is None:
        return None
    structure = count_structure(candidate.source, 0, candidate.source.size, STRUCTURE_BEFORE_DAMAGE)
    return None if structure >= STRUCTURE_BEFORE_DAMAGE else damage.reason


LAYER_REQUIREMENTS = (
    Requirement("Repair", _repair_must_mend),
    Requirement("Spelling", _spelling_must_hold),
    Requirement("Frames", _frames_must_hold_messages),
    Requirement("Text", _must_not_be_mere_text),
)
FIT_REQUIREMENTS = (
    Requirement(
        "Faults",
        _faults_must_be_few,
        "such as a broken rule or a wrong wire type are damage, if there are at least "
        f"{SOUND_FIELDS_PER_FAULT} sound fields for each. With more, the file is something else",
    ),
    Requirement(
        "Unknown fields",
        _unknown_fields_must_be_few,
        "are shown by number, with a warning, if there are at least "
        f"{KNOWN_FIELDS_PER_UNKNOWN_KIND} known fields for each",
    ),
    Requirement("Fields", _must_have_fields),
)
FORMAT_REQUIREMENTS = (
    Requirement("Signature", _must_have_its_signature),
    Requirement("Required fields", _must_have_what_is_required),
    *FIT_REQUIREMENTS,
    Requirement("Signs", _must_show_a_sign),
    Requirement(
        "A cut or corrupt file",
        _must_be_established_before_damage,
        f"keeps the format, with an error, if at least {FIELDS_BEFORE_DAMAGE} of its fields come "
        "before the damage",
    ),
)
SCHEMALESS_REQUIREMENTS = (Requirement("Protobuf", _must_be_protobuf),)


def objection(reading: Reading) -> str | None:
    """The first requirement that the reading fails. What the user has said is not doubted."""
    requirements: Iterable[Requirement]
    choice, candidate = reading.request.choice, reading.candidate
    if reading.type is None:
        requirements = SCHEMALESS_REQUIREMENTS
    elif candidate.named and (candidate.is_declared or (choice and choice.types)):
        requirements = ()
    else:
        requirements = FIT_REQUIREMENTS if choice and choice.types else FORMAT_REQUIREMENTS
    if not candidate.is_requested and not reading.has_declared_layers:
        requirements = (*requirements, *LAYER_REQUIREMENTS)
    return _assumptions_must_be_its_own(reading) or first_objection(reading, requirements)


def first_objection(reading: Reading, requirements: Iterable[Requirement]) -> str | None:
    return next(filter(None, (each.objection(reading) for each in requirements)), None)


def _likelihoods(reading: Reading) -> list[int]:
    """Layer by layer, outermost first. Having no layer is always possible."""
    likelihoods = [each.likelihood for each in reading.candidate.layers]
    likelihoods += [Likelihood.POSSIBLE] * (MAX_LAYERS + 2 - len(likelihoods))
    return [-likelihood for likelihood in likelihoods]


def _is_dependency(reading: Reading) -> bool:
    return reading.type is not None and reading.type.schema.files[reading.type.file].is_dependency


def _named_by_a_prefix(reading: Reading) -> bool:
    names = {each.message_name for each in reading.candidate.layers}
    return reading.type is not None and reading.type.name in names


def _closeness_of_file_name(reading: Reading) -> int:
    """To a format's usual names, or else to the message's own: `cat_01.bin` suggests a Cat."""
    name = reading.candidate.source.name
    if reading.format or not reading.type:
        return reading.format.matches_name(name) if reading.format else 0
    words, own = _words(posixpath.basename(name)), _words(reading.type.name)
    return len(own) if f" {own} " in f" {words} " or f" {own}s " in f" {words} " else 0


def _words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)).lower()


def _place_on_the_page(reading: Reading) -> int:
    """The definition in view, then any other on the page, then the rest."""
    page, name = reading.request.page, reading.type.full_name if reading.type else ""
    is_in_view = bool(page) and name in (page[0], page[0].rpartition(".")[0])
    return 0 if is_in_view else 1 if name in page else 2


PREFERENCES = (
    Preference("Sound before damaged or repaired", lambda r: not r.is_sound),
    Preference("A known type before none", lambda r: r.type is None),
    Preference("Repaired before damaged", lambda r: not _is_repaired(r)),
    Preference("Text is read as text", lambda r: r.candidate.is_printable),
    Preference("The type that a prefix names", lambda r: not _named_by_a_prefix(r)),
    Preference("Its format's signature", lambda r: not r.has_signature),
    Preference("Fewest faults", lambda r: len(r.evidence.faults) / (r.evidence.sound + 1)),
    Preference("Least damage", lambda r: r.damage_count),
    Preference("Fewest unknown fields", lambda r: r.evidence.unknown),
    Preference("Fewest oddities", lambda r: r.evidence.oddities + r.disorder),
    Preference("The layers that its format declares", lambda r: not r.has_declared_layers),
    Preference("Likeliest layers", _likelihoods),
    Preference("Fewest layers", lambda r: len(r.candidate.layers)),
    Preference("Most fields explained", lambda r: -r.evidence.known),
)
"""By content, in order of weight. Readings that are equal in all of these tie."""

TIE_BREAKS = (
    Preference("The file's name", lambda r: -_closeness_of_file_name(r)),
    Preference("The page that it was dropped on", _place_on_the_page),
    Preference("A sign in its top level", lambda r: not r.evidence.has_sign_at_the_top),
    Preference("Being one of the site's own messages", _is_dependency),
)


def best_of(readings: list[Reading], preferences: Iterable[Preference]) -> list[Reading]:
    """Those that no other is preferred to, in their order. A key is found only if it is needed."""
    for preference in preferences:
        if len(readings) > 1:
            keys = [preference.key(reading) for reading in readings]
            best = min(keys)
            readings = [reading for reading, key in zip(readings, keys, strict=True) if key == best]
    return readings


def ranked(readings: Iterable[Reading]) -> list[Reading]:
    """The best first."""
    preferences = (*PREFERENCES, *TIE_BREAKS)
    return sorted(readings, key=lambda reading: [each.key(reading) for each in preferences])
