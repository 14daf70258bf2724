"""Opening files with the engine, and making them with the official library."""

from functools import cache

from google.protobuf import text_format

import wirebook.schema
from wirebook.api.opening import open_document
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.document.document import Document
from wirebook_explorer.layers.text_format import message_class
from wirebook_explorer.views.table import cell_text


@cache
def builtin_schema():
    return wirebook.schema.load()


def opened(target, as_=None, schema=None):
    """`target` is a path, bytes, or a dict of bytes by name."""
    schema = schema or builtin_schema()
    if isinstance(target, dict):
        return Document(schema, [BytesSource(data, name) for name, data in target.items()], as_)
    return open_document(target, schema, as_)


def analysed(target, as_=None, schema=None):
    document = opened(target, as_, schema)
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
