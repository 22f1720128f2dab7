"""Sets our crop, flip test and decoding beside mmpose's own, on the same weights and picture.

mmpose does not install beside NumPy 2, so it gets an environment of its own:

    python -m venv mm
    mm/bin/pip install torch 'numpy<2' 'setuptools<81' mmengine mmcv-lite==2.1.0
    mm/bin/pip install 'numpy<2' xtcocotools json_tricks munkres six
    mm/bin/pip uninstall --yes opencv-python
    mm/bin/pip install --no-deps mmpose==1.3.2 opencv-python-headless
    python benchmarks/mmpose_parity.py mm/bin/python

Both sides need the same OpenCV: its versions round a crop differently, which moves the peaks of untrained
networks. With --fixture it also writes mmpose's answers for the small networks, which the tests hold ours to.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

TESTS = Path(__file__).parent.parent / "tests"
sys.path.insert(0, str(TESTS))
CASES = {"hrnet-w32": 32, "hrnet-small": 4, "simcc": None}


def mmpose_side(folder):
    """Runs in mmpose's environment. Writes each case's checkpoint as mmengine would, and its points."""
    from unittest.mock import MagicMock

    # Compiled operators and pictures of results: no top-down model uses them.
    sys.modules.update(
        {
            name: MagicMock()
            for name in (
                "mmcv.ops",
                "mmdet",
                "mmdet.utils",
                "torchvision",
                "torchvision.transforms",
                "torchvision.utils",
            )
        }
    )
    import mmpose
    import numpy as np
    import torch
    from foreign import BOXES, SimCC, blotches, seeded
    from mmengine import Config, MessageHub
    from mmpose.apis import inference_topdown, init_model

    configs = Path(mmpose.__file__).parent / ".mim/configs"
    answers = {}
    for case, width in CASES.items():
        config = Config.fromfile(next(configs.rglob("td-hm_hrnet-w32_8xb64-210e_animalpose-256x256.py")))
        for number, stage in enumerate(("stage2", "stage3", "stage4"), start=2):
            config.model.backbone.extra[stage].num_channels = [
                (width or 4) << branch for branch in range(number)
            ]
        config.model.head.in_channels = width or 4
        if not width:
            codec = {"type": "SimCCLabel", "input_size": (256, 256), "simcc_split_ratio": 2.0}
            head = {
                "in_channels": 4,
                "out_channels": 20,
                "input_size": (256, 256),
                "in_featuremap_size": (64, 64),
            }
            config.model.head = {"type": "RTMCCHead", "decoder": codec, **head}
        model = init_model(config, device="cpu")
        model.dataset_meta = mmpose.datasets.datasets.utils.parse_pose_metainfo(
            {"from_file": str(configs / "_base_/datasets/animalpose.py")}
        )
        if width:
            seeded(model)
            (hub := MessageHub(case)).update_scalar("train/loss", 1.0)
            checkpoint = {"meta": {"dataset_meta": model.dataset_meta}, "message_hub": hub.state_dict()}
            torch.save({**checkpoint, "state_dict": model.state_dict()}, folder / f"{case}.pth")
        else:
            model.extract_feat, model.head.forward = (lambda pictures: pictures), seeded(SimCC()).forward
        corners = np.column_stack([BOXES[:, :2], BOXES[:, :2] + BOXES[:, 2:]])
        found = inference_topdown(model, blotches()[:, :, ::-1].copy(), corners)
        answers[case] = [
            np.column_stack([one.pred_instances.keypoints[0], one.pred_instances.keypoint_scores[0]])
            .astype(float)
            .round(4)
            .tolist()
            for one in found
        ]
    (folder / "answers.json").write_text(json.dumps(answers))


def our_side(python):
    import numpy as np
    from foreign import BOXES, blotches, simcc_onnx

    from painscope.inference.runtime import Network
    from painscope.paper.methods.mmpose import top_down
    from painscope.paper.methods.names import ANIMAL_POSE
    from painscope.paper.training.hrnet import hrnet_from_checkpoint

    with TemporaryDirectory() as scratch:
        subprocess.run([python, __file__, "--as-mmpose", scratch], check=True)
        answers = json.loads(Path(scratch, "answers.json").read_text())
        for case, width in CASES.items():
            onnx = hrnet_from_checkpoint(Path(scratch, f"{case}.pth")) if width else simcc_onnx()
            network = Network(lambda onnx=onnx: onnx)
            apart = (
                np.array([top_down(network, ANIMAL_POSE, blotches(), box) for box in BOXES]) - answers[case]
            )
            distances = np.linalg.norm(apart[..., :2], axis=2)
            print(
                f"{case}: {(distances <= 0.5).sum()} of {distances.size} within 0.5; furthest {distances.max():.4f}"
            )
    if "--fixture" in sys.argv:
        del answers["hrnet-w32"]
        (TESTS / "fixtures/mmpose-answers.json").write_text(json.dumps(answers) + "\n")


if __name__ == "__main__":
    mmpose_side(Path(sys.argv[2])) if sys.argv[1] == "--as-mmpose" else our_side(sys.argv[1])
