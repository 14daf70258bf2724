"""Groups, which have to be read through to find their end."""

from support.wire import group, varint
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.wire.scan import scan


class CountingSource(BytesSource):
    windows = 0

    def window(self, offset):
        self.windows += 1
        return super().window(offset)


def test_a_long_group_is_read_through_once_for_each_range():
    data = group(1, varint(2, 1) * 10_000)
    source = CountingSource(data)
    first = scan(source, 0, len(data))
    assert (first[1], source.windows > 10_000) == (None, True)
    source.windows = 0
    assert (scan(source, 0, len(data)), source.windows) == (first, 1)
    assert scan(source, 0, len(data) - 1)[1].code == "truncated"
