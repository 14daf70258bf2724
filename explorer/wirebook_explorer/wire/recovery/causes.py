"""From damage on the wire to its likely cause, and what to do about it."""

from __future__ import annotations

from wirebook_explorer.core.source import Source
from wirebook_explorer.core.wording import counted
from wirebook_explorer.wire.recovery.resumption import ZERO_RUN
from wirebook_explorer.wire.recovery.salvage import Gap
from wirebook_explorer.wire.scan import Damage

_BYTES_EXAMINED = 4096


def explain(
    source: Source, damage: Damage, end: int, path: str, *, at_top: bool
) -> tuple[str, str]:
    """A problem's code and message. `end` is where the message around the damage ends."""
    rest = end - damage.offset
    head = source.read(damage.offset, min(rest, _BYTES_EXAMINED))
    ends_file = source.available(end + 1) == end
    if at_top and rest == len(head) and not head.strip(b"\r\n"):
        return "trailing-bytes", (
            "A stray newline follows the message, as an editor or `echo` would add. "
            f"Remove the last {counted(rest, 'byte')}; everything before is whole."
        )
    zeros = source.end_of_zeros(damage.offset, damage.offset + len(head)) - damage.offset
    if zeros >= min(ZERO_RUN, rest) and (at_top or zeros >= ZERO_RUN):
        amount = counted(zeros, "zero byte")
        if zeros == _BYTES_EXAMINED:
            amount = f"at least {amount}"
        return "zero-filled", (
            f"There are {amount} where a field should start: padding, or a write that never "
            f"reached the disk. The {counted(rest, 'byte')} from here cannot be read."
        )
    subject = f"field {path}" if damage.number else "a field" + (f" in {path}" if path else "")
    if damage.code == "truncated" and at_top and ends_file:
        return "truncated", (
            f"The file is truncated in {subject}: {damage.reason}. A download or a write probably "
            "stopped early; fetch or save it again. Everything before the cut is shown."
        )
    if damage.code == "truncated":
        return "bad-length", (
            f"The message ends inside {subject}: {damage.reason}. A length is corrupt, or the "
            "message was truncated before it was stored. The fields around it are shown."
        )
    cause = "The file is corrupt here"
    if at_top:
        cause += ", or something else was appended to it"
    return damage.code, (
        f"Cannot read {subject}: {damage.reason}. {cause}. "
        f"The last {counted(rest, 'byte')} of this message are left undecoded."
    )


def explain_gap(source: Source, gap: Gap, path: str) -> tuple[str, str]:
    """A problem's code and message, for damage that has whole fields after it."""
    where = f" in {path}" if path else ""
    outcome = (
        f"The fields in the next {counted(gap.end - gap.start, 'byte')} are lost. Those from "
        f"offset {gap.end:,} on are shown; fetch or save the file again to have them all."
    )
    if (zeros := source.end_of_zeros(gap.start, gap.end) - gap.start) >= ZERO_RUN:
        return "zero-filled", (
            f"There are {counted(zeros, 'zero byte')} where a field should start{where}: a write "
            f"or a download left a hole. {outcome}"
        )
    code = "bad-length" if gap.damage.code == "truncated" else gap.damage.code
    return (
        code,
        f"Cannot read a field{where}: {gap.damage.reason}. The file is corrupt here. {outcome}",
    )
