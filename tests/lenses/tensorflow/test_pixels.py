"""Bare pixels in an Example, as the thumbnail shows them."""

import io

import numpy as np
import pytest
from PIL import Image

from support.documents import analysed
from support.examples import example
from wirebook_explorer.core.jobs import finish

GREY = np.linspace(0, 255, 96).round().reshape(8, 12)
COLOUR = np.dstack([GREY, GREY[::-1], 255 - GREY])
OPAQUE = np.dstack([COLOUR, np.full_like(GREY, 255)])
MASK = GREY > 100

CASES = {
    "float32 from 0 to 1": ((GREY / 255).astype("<f4"), GREY),
    "float32 from 0 to 255": (GREY.astype("<f4"), GREY),
    "float32 about zero": ((GREY / 127.5 - 1).astype("<f4"), GREY),
    "float32 with NaN": (np.where(GREY < 9, np.nan, GREY).astype("<f4"), GREY * (GREY >= 9)),
    "float32 in colour": ((COLOUR / 255).astype("<f4"), COLOUR),
    "float64": (GREY / 255, GREY),
    "uint16": ((GREY * 257).astype("<u2"), GREY),
    "RGBA": (OPAQUE.astype("u1"), OPAQUE),
    "a dim photograph": ((GREY // 2).astype("u1"), GREY // 2),
    **{f"a mask of {t}": (MASK.astype(t), MASK * 255) for t in ("u1", "<i4", "<i8", "<f4")},
    "a mask of four classes": ((GREY // 64).astype("u1"), GREY // 64 * 85),
}


@pytest.mark.parametrize(("stored", "expected"), CASES.values(), ids=CASES)
def test_what_is_drawn(stored, expected):
    document = analysed({"example.pb": example(a=stored.tobytes(), height=8, width=12)})
    thumbnail = finish(document.lens.overview()).row(0).cells[-1].image
    assert np.array(Image.open(io.BytesIO(thumbnail.data))).tolist() == expected.tolist()


@pytest.mark.parametrize(("scale", "mode"), [(1, "L"), (300, "I;16")])
def test_a_png_of_16_bits_is_narrowed_only_if_that_loses_nothing(scale, mode):
    stored, file = (GREY // 64 * scale).astype("<u2"), io.BytesIO()
    Image.fromarray(stored).save(file, "PNG")
    document = analysed({"example.pb": example(a=file.getvalue())}, "tensorflow.Example")
    shown = Image.open(io.BytesIO(finish(document.lens.overview()).row(0).cells[-1].image.data))
    assert (shown.mode, np.array(shown).tolist()) == (mode, stored.tolist())
