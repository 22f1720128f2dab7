import os
import subprocess
import sys

import cv2
import numpy as np
import onnx.parser

from painscope.inference.folder import ModelFolder
from painscope.inference.runtime import Network
from painscope.media.photos import read_photo

ROUNDED_PRODUCT = """
<ir_version: 8, opset_import: ["": 18]>
scores (float[1, 4, 64] query, float[1, 64, 4] key) => (float[1, 4, 4] product)
<float step = {0.25}, int8 zero = {0}>
{
    query8 = QuantizeLinear(query, step, zero)
    key8 = QuantizeLinear(key, step, zero)
    rounded_query = DequantizeLinear(query8, step, zero)
    rounded_key = DequantizeLinear(key8, step, zero)
    product = MatMul(rounded_query, rounded_key)
}
"""
FEATURES = """
import sys, numpy
from painscope.inference.folder import ModelFolder
numpy.save(sys.argv[2], ModelFolder().network("backbone")(numpy.load(sys.argv[1]))[0])
"""


def test_a_product_of_two_activations_is_not_rounded_to_8_bits():
    rng = np.random.default_rng(0)
    query, key = (rng.uniform(20, 31, shape).astype(np.float32) for shape in [(1, 4, 64), (1, 64, 4)])
    network = Network(onnx.parser.parse_model(ROUNDED_PRODUCT).SerializeToString)
    np.testing.assert_allclose(network(query, key)[0], query @ key, rtol=1e-5)


def test_a_processor_without_vnni_gives_the_same_features(sheep_photos, tmp_path):
    """Saturated products put them 11% apart. Rounding that falls the other way leaves under 4%."""
    crops = np.stack([cv2.resize(read_photo(photo.path), (168, 168)) for photo in sheep_photos[:2]])
    np.save(tmp_path / "crops.npy", crops)
    command = [sys.executable, "-c", FEATURES, tmp_path / "crops.npy", tmp_path / "features.npy"]
    subprocess.run(command, env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}, check=True)
    here, there = ModelFolder().network("backbone")(crops)[0], np.load(tmp_path / "features.npy")
    assert np.linalg.norm(here - there) / np.linalg.norm(here) < 0.055
