from random import Random

from wirebook_explorer.core.source import WINDOW_MARGIN, CachedSource

DATA = Random(0).randbytes(3_000_000)


class Counting(CachedSource):
    def __init__(self):
        super().__init__("file", len(DATA))
        self.fetches = []

    def fetch(self, offset, length):
        self.fetches.append(length)
        return DATA[offset : offset + length]


def test_reads_and_windows_anywhere_give_the_right_bytes():
    source, random = Counting(), Random(1)
    for offset in [*(random.randrange(len(DATA)) for _ in range(500)), len(DATA) - 1, len(DATA)]:
        length = random.choice([0, 1, 100, 2**14, 100_000])
        assert source.read(offset, length) == DATA[offset : offset + length]
        data, base = source.window(offset)
        assert data[offset - base :][:WINDOW_MARGIN] == DATA[offset : offset + WINDOW_MARGIN]


def test_a_second_pass_over_scattered_headers_fetches_nothing():
    source, offsets = Counting(), range(0, len(DATA), 50_000)
    for _ in range(2):
        assert [source.read(offset, 8) for offset in offsets] == [DATA[o : o + 8] for o in offsets]
    assert len(source.fetches) == len(offsets)


def test_reading_straight_on_takes_few_fetches_and_skipping_reads_little():
    straight, skipping = Counting(), Counting()
    for offset in range(0, len(DATA), 100):
        straight.read(offset, 100)
    for offset in range(0, len(DATA), 10**6):
        skipping.read(offset, 100)
    assert len(straight.fetches) < 12
    assert sum(skipping.fetches) < 0.02 * len(DATA)
