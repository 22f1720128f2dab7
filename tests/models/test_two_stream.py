import numpy as np
import pytest
import torch

from painscope.inference.runtime import Network
from painscope.training.clip_pain.two_stream import ConvLSTM, Streams
from painscope.training.export import to_onnx


def test_grad_cam_without_torch_equals_autograds():
    torch.manual_seed(0)
    network = Streams(("crops",), channels=6, kernel=3, units=8, pixels=48).eval()
    network.fuse.weight.data.normal_(0, 0.1)
    for norm in network.pictures["crops"].norms:
        # Large, signed scales make the attention uneven, so that its part of the gradient matters.
        norm.weight.data.normal_(0, 2)
        norm.running_var.uniform_(0.05, 0.2)
    rng = np.random.default_rng(0)
    crops = rng.integers(0, 255, (8, 6, 6, 3), np.uint8).repeat(8, 1).repeat(8, 2)
    poses = rng.normal(size=(8, 34)).astype(np.float32)

    maps = network.pictures["crops"].last_maps(torch.from_numpy(crops[None]))
    logit = network.fused({"crops": maps}, torch.from_numpy(poses[None]))
    (gradient,) = torch.autograd.grad(logit, maps)
    expected = (gradient.mean(dim=(3, 4), keepdim=True) * maps).sum(dim=2).relu().detach().numpy()

    score, heat = Network(
        lambda: to_onnx(network, {"crops": torch.tensor(crops[None]), "poses": torch.tensor(poses[None])}, {})
    )(crops[None], poses[None])
    assert heat.shape == (1, 8, 6, 6) and (expected > 0).mean() > 0.1
    np.testing.assert_allclose(heat, expected, atol=2e-3 * expected.max())
    assert score[0] == pytest.approx(logit.sigmoid().item(), abs=1e-3)


def test_the_peepholes_see_the_cell_as_in_equation_7():
    layer = ConvLSTM(1, 1, 1)
    for weights in layer.parameters():
        weights.data.fill_(0.5)

    def sigmoid(value):
        return 1 / (1 + np.exp(-value))

    hidden = cell = 0.0
    for value in (1.0, -2.0):
        drive = 0.5 * value + 0.5 * hidden + 0.5
        gate = sigmoid(drive + 0.5 * cell)
        cell = gate * cell + gate * np.tanh(drive)
        hidden = sigmoid(drive + 0.5 * cell) * np.tanh(cell)
    assert layer(torch.tensor([1.0, -2.0]).reshape(1, 2, 1, 1, 1))[0, 1].item() == pytest.approx(
        hidden, abs=1e-6
    )
