import random

import numpy as np
import pytest
from tensorboard.compat.tensorflow_stub.pywrap_tensorflow import crc32c as reference

from wirebook_explorer.core.crc32c import crc32c, masked, unmasked


def test_check_value_and_its_mask():
    assert crc32c(b"123456789") == 0xE3069283
    assert masked(0xE3069283) == 0xC78AB0E5
    assert unmasked(0xC78AB0E5) == 0xE3069283


def test_arrays_mask_as_integers_do():
    values = [0, 1, 0xE3069283, 2**32 - 1]
    stored = masked(np.array(values, np.uint32))
    assert stored.tolist() == [masked(value) for value in values]
    assert unmasked(stored).tolist() == values


@pytest.mark.parametrize("is_native", [True, False])
@pytest.mark.parametrize("size", [0, 1, 3, 80, 81, 137, 1000, 70_001])
def test_every_method_agrees_with_tensorboard_and_can_continue(size, is_native, monkeypatch):
    monkeypatch.setattr("wirebook_explorer.core.crc32c._IS_NATIVE", is_native)
    data = random.Random(size).randbytes(size)
    expected = reference(data)
    assert crc32c(data) == expected
    assert crc32c(memoryview(data)[size // 3 :], crc32c(data[: size // 3])) == expected
