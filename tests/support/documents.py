"""Opening files with the engine, and making them with the official library."""

from functools import cache

from google.protobuf import text_format

import wirebook.schema
from wirebook.api.storage.opening import open_contents
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.document.contents import open_sources
from wirebook_explorer.identify.candidates import HEAD_BYTES
from wirebook_explorer.identify.registry import LAYERS
from wirebook_explorer.identify.request import Request
from wirebook_explorer.schema.official import message_class
from wirebook_explorer.views.table import cell_text


@cache
def builtin_schema():
    return wirebook.schema.load()


def opened(target, as_=None, schema=None, layers=None, item=None):
    """`target` is a path, bytes, or a dict of bytes by name."""
    schema = schema or builtin_schema()
    if isinstance(target, dict):
        sources = [BytesSource(data, name) for name, data in target.items()]
        return open_sources(schema, sources, as_, layers, item)
    return finish(open_contents(target, schema).open(Request.of(schema, as_, layers), item))


def analysed(target, as_=None, schema=None, **choices):
    document = opened(target, as_, schema, **choices)
    finish(document.analyse())
    return document


def tab(document, title):
    return finish(next(tab for tab in document.lens.tabs() if tab.title == title).make())


def texts(table):
    return [list(map(cell_text, table.row(index).cells)) for index in range(table.count)]


def official(message_name, schema=None):
    return message_class(schema or builtin_schema(), message_name)


def encode(message_name, text, schema=None):
    message = text_format.Parse(text, official(message_name, schema)())
    return message.SerializeToString(deterministic=True)


def is_recognised(layer, data):
    """Whether a wrapper or a framing, by name, is a candidate for these bytes."""
    return LAYERS[layer].recognise(BytesSource(data), data[:HEAD_BYTES]) is not None
