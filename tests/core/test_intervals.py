import numpy as np

from heedful.core.intervals import FEWEST_UNITS, mean_with_interval


def test_the_smallest_sample_with_an_interval_is_covered_nine_times_in_ten():
    samples = np.random.default_rng(0).normal(size=(1000, FEWEST_UNITS))
    bounds = np.array([mean_with_interval(values)[1:] for values in samples])
    assert 0.87 < np.mean((bounds[:, 0] < 0) & (bounds[:, 1] > 0)) < 0.95


def test_a_smaller_one_has_only_a_mean():
    np.testing.assert_equal(mean_with_interval(np.array([*range(9), np.nan])), (4, np.nan, np.nan))
