"""Limits that turn a hostile or hopeless input into a quick, clear refusal.

Each sits above what real files need. `docs/limits.md` lists them.
"""

MAX_DEPTH = 100
"""Levels of messages below the root, as in the official parsers."""

MAX_FIELDS_PER_MESSAGE = 4_000_000
"""Fields held in memory for one message. A packed run counts as one."""

MAX_TEXT_BYTES = 256 * 2**20
"""Text format, and bytes spelt as text, are read whole."""

TEXT_MISTAKES = 20
"""In one file of text format. Reading stops at the last."""

MAX_LAYERS = 8
"""Wrappers around a message, such as gzip inside base64."""

PROBE_FIELDS = 20_000
"""How far recognition reads."""

PROBE_STRING_BYTES = 4096
"""How much of a string recognition checks."""

PROBE_SALVAGE_BYTES = 2**16
"""How far past damage at a file's start recognition looks for whole fields."""

PROBE_FALSE_STARTS = 4096
"""How many places there it tries for the next frame of a stream."""

SALVAGE_BYTES = 2**24
"""How far past damage, and past any zeros there, the next field or frame is searched for."""

HOLE_PER_REACH = 8
"""Zeros are passed over quickly, so a hole may be this many times as long as either search."""

SALVAGE_FIELDS = 250_000
"""False starts in all such searches of one file, counted in fields or frames."""

PROBLEMS_PER_CODE = 100
"""Problems of one kind listed for one file; the rest are counted."""
