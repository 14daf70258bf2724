"""Groups, which have to be read through to find their end."""

from support.wire import group, sized, varint
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.framing.newline import Newline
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


def test_a_stray_group_is_not_followed_through_a_long_list_while_guessing():
    stray = sized(1, b"\x08\x01\x12\x07" + b"abcdefg")  # Its length, 11, also starts a group.
    source = CountingSource(stray * 20_000)
    assert Newline().recognise(source, source.read(0, 64)) is None
    assert source.windows < 30_000
