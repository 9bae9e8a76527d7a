import json

import cv2
import numpy as np
import pytest

from lelantus.collection import descriptors
from lelantus.collection.descriptors import describe
from lelantus.collection.pictures import read_picture


@pytest.fixture(scope="module")
def caliph(public_data):
    values = json.loads((public_data("mpeg7") / "descriptors.json").read_text())
    return [(read_picture(public_data("mpeg7") / "images" / name), own) for name, own in values.items()]


def test_colour_layout_is_within_one_step_of_caliph(caliph):
    errors = []
    for picture, values in caliph:
        layout, theirs = values["ColorLayout"], []
        for channel, count in zip(("Y", "Cb", "Cr"), descriptors.LAYOUT_COEFFICIENTS, strict=True):
            theirs += layout[f"{channel}DCCoeff"] + layout[f"{channel}ACCoeff63"][: count - 1]
        errors.append(np.abs(describe(picture)["colour_layout"] - np.array(theirs)))
    print("mean error", np.mean(errors))
    assert np.max(errors) <= 1
    assert np.mean(errors) < 0.15


def test_edge_histogram_agrees_with_caliph(caliph, monkeypatch):
    # These values were made with no threshold on an edge's strength.
    monkeypatch.setattr(descriptors, "EDGE_THRESHOLD", 0)
    ours = np.array([describe(picture)["edge_histogram"] for picture, _ in caliph])
    errors = np.abs(ours - np.array([values["EdgeHistogram"]["BinCounts"] for _, values in caliph]))
    print("mean error", errors.mean(), "within one", (errors <= 1).mean())
    assert errors.mean() < 0.5
    assert (errors <= 1).mean() > 0.93


def test_hsv_bins_agree_with_caliph(caliph):
    # Caliph's coefficients come from pixel counts taken for 11-bit shares, and lack the Haar sums.
    # Four of them are then single bins, less the standard's offsets, and can be compared.
    ours, theirs = [], []
    for picture, values in caliph:
        counts = descriptors.hsv_shares(picture) * np.prod(values["size"])
        ours.append(descriptors.four_bits(counts / 2047)[[0, 16, 32, 48]])
        coefficients = values["ScalableColor"]["Coeff"]
        theirs.append(
            [coefficients[0] + 217, 22 - coefficients[6], 14 - coefficients[5], 8 - coefficients[4]]
        )
    print("mean error", np.abs(np.subtract(ours, theirs)).mean())
    assert np.abs(np.subtract(ours, theirs)).mean() < 1


def test_scalable_colour_of_one_dark_bin():
    # One full bin of 15, lowest on every axis: the sum, and the minus side of one difference a level.
    coefficients = describe(np.zeros((32, 32, 3), np.uint8))["scalable_colour"].astype(int)
    assert coefficients[0] == 8
    assert {index: value - 128 for index, value in enumerate(coefficients) if index and value != 128} == {
        **dict.fromkeys([1, 2], -7),
        **dict.fromkeys([4, 8, 16, 32], -15),
    }


def test_colour_structure_tells_scattered_from_solid():
    solid = np.zeros((128, 128, 3), np.uint8)
    solid[:64] = (255, 0, 0)
    scattered = np.zeros_like(solid)
    scattered[np.arange(128) % 8 < 4] = (255, 0, 0)
    solid_shares, scattered_shares = (
        (descriptors.colour_structure(p) / 255) ** 2 for p in (solid, scattered)
    )
    assert solid_shares[solid_shares > 0] == pytest.approx([16 / 31] * 2, abs=0.01)
    assert scattered_shares[scattered_shares > 0].tolist() == [1, 1]


@pytest.mark.parametrize(("octave", "direction"), [(0, 0), (1, 2), (2, 3), (1, 5)])
def test_texture_peaks_in_the_channel_of_a_grating(octave, direction):
    down, across = np.indices((64, 64))
    angle = np.radians(30 * direction)
    phase = np.pi * 0.75 / 2**octave * (across * np.cos(angle) + down * np.sin(angle))
    energies = descriptors.homogeneous_texture((128 + 60 * np.sin(phase)).astype(np.uint8))[2:32]
    assert divmod(energies.argmax(), 6) == (octave, direction)


@pytest.mark.parametrize("size", [(1, 1), (480, 1), (3, 480)])
def test_any_shape_is_described(size):
    lengths = [len(row) for row in describe(cv2.resize(np.full((2, 2, 3), 99, np.uint8), size)).values()]
    assert lengths == [27, 64, 64, 80, 62]
