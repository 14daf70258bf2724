import numpy as np
import pytest

from support.tensors import from_array, from_sparse, from_tensorflow, random_array, shape
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.tensors.statistics import histogram, measure

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def measured(tensor):
    statistics = finish(measure(tensor))
    return statistics, finish(histogram(tensor, statistics))


def test_equals_numpy_over_the_finite_values_of_many_chunks():
    values = np.random.default_rng(0).normal(1000, 0.01, (600, 700)).astype(np.float32)
    values[400, 3] = values[599, 0] = np.nan
    values[250, 9], values[0, 0] = -np.inf, 0
    statistics, bins = measured(from_array(values))
    finite = values[np.isfinite(values)].astype(np.float64)
    assert (statistics.minimum, statistics.maximum) == (finite.min(), finite.max())
    assert statistics.mean == pytest.approx(finite.mean(), rel=1e-12)
    assert statistics.deviation == pytest.approx(finite.std(), rel=1e-9)
    assert (statistics.nan.count, statistics.nan.first) == (2, 400 * 700 + 3)
    assert (statistics.infinite.count, statistics.infinite.first) == (1, 250 * 700 + 9)
    assert statistics.zeros == 1
    assert [bin.size for bin in bins] == np.histogram(finite, len(bins))[0].tolist()


@pytest.mark.parametrize("scale", [1.7e308, 1e-310])
def test_extreme_doubles_neither_overflow_nor_vanish(scale):
    statistics, bins = measured(from_array([-scale, scale, scale, -scale]))
    assert (statistics.mean, statistics.deviation / scale) == (0, pytest.approx(1))
    assert (bins[0].size, bins[-1].size) == (2, 2)


def test_integers_keep_their_exact_range_and_whole_bins():
    statistics, bins = measured(from_array(np.array([2**64 - 1, 2**64 - 3, 2**64 - 1], np.uint64)))
    assert (statistics.minimum, statistics.maximum) == (2**64 - 3, 2**64 - 1)
    assert bins == [(2**64 - 3, 2**64 - 3, 1), (2**64 - 2, 2**64 - 2, 0), (2**64 - 1, 2**64 - 1, 2)]


@pytest.mark.parametrize(
    "dtype", ["bool", "int8", "int64", "float16", "float32", "float64", "complex64", "complex128"]
)
def test_any_bit_patterns_are_all_accounted_for(dtype):
    values = random_array(dtype, (20_000,))
    statistics, bins = measured(from_array(values))
    assert statistics.nan.count == np.isnan(values).sum()
    assert statistics.finite + statistics.nan.count + statistics.infinite.count == values.size
    assert sum(bin.size for bin in bins) == statistics.finite == np.isfinite(values).sum()
    assert statistics.minimum <= statistics.mean <= statistics.maximum


def test_complex_numbers_by_magnitude_and_strings_by_length():
    assert measured(from_array([3 + 4j, 0]))[0].maximum == 5
    statistics, _ = measured(from_array(np.array(["", "abcd"], object)))
    assert (statistics.maximum, statistics.mean, statistics.zeros) == (4, 2, 1)


def test_nothing_finite():
    statistics, bins = measured(from_array([np.nan, np.inf]))
    assert (statistics.finite, bins) == (0, [])


def test_a_repeated_last_value_counts_each_time():
    statistics, bins = measured(from_tensorflow(f"dtype: DT_INT32 {shape(10)} int_val: [0, 3, 1]"))
    expanded = np.array([0, 3] + [1] * 8)
    assert statistics.mean == pytest.approx(expanded.mean())
    assert statistics.deviation == pytest.approx(expanded.std())
    assert [bin.size for bin in bins] == [1, 8, 0, 1]
    repeated, _ = measured(from_tensorflow(f"dtype: DT_FLOAT {shape(9)} float_val: [1, nan]"))
    assert (repeated.nan.count, repeated.nan.first) == (8, 1)


def test_a_sparse_tensor_counts_its_zeros_and_places_its_nan():
    tensor = from_sparse(
        "dims: [1000000, 1000000] values { dims: 3 data_type: 1 float_data: [4, nan, 6] }"
        "indices { dims: [3, 2] data_type: 7 int64_data: [0, 0, 7, 5, 999999, 999999] }"
    )
    statistics, _ = measured(tensor)
    assert (statistics.zeros, statistics.maximum) == (10**12 - 3, 6)
    assert tensor.coordinates(statistics.nan.first) == [7, 5]
