import numpy as np
import pytest

from scintime_bench.algorithms.granger.masks import draw_mask, name_keys, salt_keys

VALUES = np.random.default_rng(0).integers(0, 2, (40, 5000))
NAMES = np.array([f"g{number}" for number in range(40)])


def draw(genes=slice(None), salt=0):
    keys = salt_keys(name_keys(NAMES[genes]), salt)
    return draw_mask(VALUES[genes], keys, drop_sample_probability=0.2, drop_zero_probability=0.5)


def test_zeros_face_both_drops():
    assert draw()[VALUES != 0].mean() == pytest.approx(0.8, abs=0.01)
    assert draw()[VALUES == 0].mean() == pytest.approx(0.4, abs=0.01)


def test_a_mask_follows_the_name_whatever_the_other_genes():
    np.testing.assert_array_equal(draw([31, 2]), draw()[[31, 2]])


def test_genes_and_salts_draw_independently():
    masks = np.vstack([draw(salt=0)[::2], draw(salt=1)[1::2]])
    assert np.abs(np.corrcoef(masks) - np.eye(40)).max() < 0.07
    assert (draw(salt=0) == draw(salt=1))[VALUES != 0].mean() == pytest.approx(0.68, abs=0.01)
