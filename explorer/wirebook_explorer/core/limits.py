"""Limits that turn a hostile or hopeless input into a quick, clear refusal.

Each sits above what real files need. `docs/limits.md` lists them.
"""

# Any file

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

UNASKED_DOWNLOAD_BYTES = 64 * 2**20
"""The explorer checks larger files on a server, except logs, only when the user asks."""

PROBE_FIELDS = 20_000
"""How far recognition reads."""

PROBE_STRING_BYTES = 4096
"""How much of a string recognition checks."""

PROBE_RECORDS = 16
"""How many of a stream's first records recognition reads."""

MAX_ARCHIVE_MEMBERS = 200_000
"""Files listed from one zip or tar archive."""

SALVAGE_BYTES = 2**24
"""How far past damage, and past any zeros there, the next field or frame is searched for."""

HOLE_PER_REACH = 8
"""Zeros are passed over quickly, so a hole may be this many times as long as the search."""

SALVAGE_FIELDS = 250_000
"""False starts in all such searches of one file, counted in fields or frames."""

PROBLEMS_PER_CODE = 100
"""Problems of one kind listed for one file; the rest are counted."""

MAX_REPEATED_BYTES = 2**26
"""How far into a hex dump a `*` may stand for repeated lines."""

FREE_EXPANSION_BYTES = 512 * 2**20
"""Compressed data may expand this far whatever its ratio."""

MAX_EXPANSION_RATIO = 500
"""Beyond that, how many bytes each stored byte may become. Deflate's own ceiling is 1,032."""

MAX_INFLATED_BYTES = 128 * 2**20
"""What is decompressed whole in memory: Snappy data, or a gRPC body's compressed messages."""

MAX_GAPS = 1_000_000
"""Damaged stretches in one stream. Reading stops after this many."""

MAX_LABEL_STEPS = 128
"""Values and followed references in one label."""

MAX_SUMMARY_LABELS = 10_000
"""Labelled elements of one top-level list that a summary names."""

# The explorer

MAX_SORTED_ROWS = 250_000
"""A longer table scrolls and searches, but does not sort."""

MAX_TABLE_COLUMNS = 200
"""Columns shown at once in a table of rows."""

MAX_MATCHES = 10_000
"""Fields listed by one search."""

MAX_SEARCHED_BYTES = 2**18
"""How much of each value a search looks at."""

MAX_SHOWN_TEXT_BYTES = 2**18
"""How much of one string the detail pane shows."""

MAX_EDITED_BYTES = 2**18
"""A message or a list that is edited as one text. A larger one is edited a field at a time."""

MAX_VARINT_RUN_BYTES = 2**22
"""A longer packed run stays one row, because finding its nth number means reading it all."""

# Models and tensors

MAX_DRAWN_NODES = 3000
"""Boxes in one drawing of a graph."""

MAX_DRAWN_LAYERS = 400
"""Layers of branching in one drawing. The layout library overflows its stack near 1,000."""

MAX_COSTED_NODES = 500_000
"""Nodes inside functions and subgraphs, counted once for each call, whose cost is added up."""

MAX_COSTED_DEPTH = 32
"""Calls within calls whose cost is added up."""

MAX_META_GRAPHS = 64
"""Those of one SavedModel that get views."""

MAX_RANK = 254
"""Dimensions of one tensor."""

MAX_ELEMENTS = 2**63 - 1
"""Elements of one tensor."""

MAX_EXPANDED_BYTES = 2**31
"""Values that a file only implies, such as a sparse tensor's zeros, in one array or export."""

MAX_BLOCK_BYTES = 2**26
"""One block of a checkpoint's index, stored or decompressed. Writers close one near 256 KiB."""

MAX_KEY_GROWTH = 64
"""How many times its own size a block's keys may come to, with shared prefixes restored."""

MAX_INDEX_ENTRIES = 2_000_000
"""Entries in a checkpoint's index."""

MAX_CHECKSUM_PASSES = 4
"""How many times over a data shard is read. Writers never let two tensors share bytes."""

# Data sets

MAX_FEATURES = 20_000
"""Different names in one data set. More than this means that values are being used as names."""

MAX_LISTED_NUMBERS = 1_000_000
"""Numbers listed for one feature of one record."""

MAX_PICTURE_BYTES = 16 * 2**20
"""An image that is shown as a thumbnail."""

# Logs

MAX_TRACKS = 200_000
"""Tags in one run. Each costs about a kilobyte however few points it has."""

MAX_MEDIA_BYTES = 100_000_000
"""The pictures, clips or text of one tag at one step."""

MAX_MEDIA_PARTS = 1024
"""How many of those there may be."""

MAX_LOGGED_TEXT = 200_000
"""Characters shown of one tag's text at one step."""

MAX_BUCKETS = 2**20
"""Buckets drawn of one histogram."""

MAX_GRAPHS_PER_RUN = 16
"""Graphs of one kind that are offered for one run: the latest."""

MAX_MODEL_DESCRIPTION_BYTES = 2**24
"""The description of a logged model whose layers are drawn."""

MAX_HYPERPARAMETERS = 200
"""Hyperparameters, and likewise metrics, that get a column."""

# Questions

MAX_EXPRESSION_LENGTH = 10_000
"""Characters in one expression."""

MAX_EXPRESSION_OPERATORS = 256
"""Operators and opening brackets in one expression."""

MAX_EXPRESSION_BRACKETS = 16
"""Brackets within brackets."""

MAX_EXPRESSION_DEPTH = 48
"""Levels of an expression's syntax tree, with one for each loop."""

MAX_EXPRESSION_STEPS = 2_000_000
"""Work on one row: about a step for each turn of a loop, or for each 16 characters."""

MAX_INTEGER_BITS = 1024
"""A whole number in an expression. A larger one would not fit a float."""

MAX_PATTERN_STATES = 2000
"""Parts of a regular expression, with counted repeats written out."""

MAX_COLUMNS = 2000
"""Columns that get statistics, or that a table offers."""

MAX_COLUMN_DEPTH = 12
"""Fields from a row down to one of its columns."""

MAX_GROUP_COLUMNS = 50_000
"""Groups times columns, in statistics by group."""

MAX_EXACT_VALUES = 20_000
"""Different values of one column that are counted exactly."""

MAX_COUNTED_VALUES = 2_000_000
"""The same for all columns and groups together, among which it is shared out."""

MAX_EXACT_DUPLICATES = 500_000
"""Different rows among which duplicates are counted exactly."""

MAX_CHECKED_ATTRIBUTE = 2**24
"""Bytes in one attribute of an ONNX node, tensors aside. A node with more is not checked."""

MAX_CALL_DEPTH = 32
"""Functions and subgraphs, one inside another, through which shapes are followed."""

MAX_REVISITED_VALUES = 400_000
"""Nodes, inputs and outputs that are inferred again, for another call or turn of a loop."""

# Comparing

MAX_CHANGES = 10_000
"""Changed fields that a comparison lists."""

MAX_ALIGNED_BY_MEANING = 5_000
"""Unlike elements of two lists that are decoded to line them up. More go by their bytes."""

MAX_SHOWN_BYTES = 1024
"""A larger value that has changed is given only by its size."""
