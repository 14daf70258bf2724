"""Numbers spelt in bulk, held to Python's and NumPy's own spelling of each."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wirebook_explorer.wire.columns.decimals import decimal_words, text_of, word


def spelt(values):
    return text_of([*decimal_words(values), np.full(len(values), word(" "))]).split()


@given(st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(-3, 3).map(lambda n: n * 10**8)))
def test_integers(numbers):
    assert spelt(np.array(numbers, np.int64)) == list(map(str, numbers))


def test_floats_have_the_fewest_digits_that_name_them():
    random = np.random.default_rng(0)
    usual = np.float32([5e-5, 3e6]).view(np.uint32)
    edges = np.float32([*10.0 ** np.arange(-6, 18), *2.0 ** np.arange(-20, 30)])
    floats = np.concatenate(
        [
            random.integers(0, 2**32, 5000, np.uint32).view(np.float32),
            random.integers(*usual, 30_000, np.uint32).view(np.float32),
            np.float32(random.integers(-9999, 9999, 5000) / 10.0 ** random.integers(0, 8, 5000)),
            np.float32(random.integers(0, 10**7, 5000) / 2.0 ** random.integers(0, 20, 5000)),
            *(edges, np.nextafter(edges, 0), np.nextafter(edges, np.inf)),
            np.float32([0, -0.0, np.nan, np.inf, -np.inf]),
        ]
    )
    assert spelt(floats) == [repr(float(str(number))) for number in floats]
