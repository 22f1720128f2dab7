"""The three meshes of `dog-motion`, bound to the captured joints."""

import io
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from pygltflib import GLTF2

from painscope.core.geometry import Array
from painscope.simulation.body import BACK, HEAD, HIPS, JOINTS, LIMBS, NECK, NOSE, TAIL, UP, unit

RIGS = ("hound", "Dog", "Wolf")
_BONES = np.array(
    [(HIPS, BACK), (BACK, NECK), (NECK, HEAD), (HEAD, NOSE), (TAIL[0], TAIL[1]), (TAIL[1], TAIL[2])]
    + [(chain[link], chain[link + 1]) for chain in LIMBS.values() for link in range(3)]
)
_SKULL = 3
_HOUND_BONES = {"torso": "Spine1", "L": "Hips", "pelvis": "Hips", "C": "Neck", "skull": "Head", "jaw": "Head"}
_HOUND_LEGS = {"upper_arm": "Arm", "lower_arm": "ForeArm", "hand": "Hand", "finger": "HandEnd"}
_HOUND_LEGS |= {
    "upper_leg": "UpLeg",
    "lower_leg": "Leg",
    "foot": "Foot",
    "toe": "FootEnd",
    "scapula": "Shoulder",
}
_HOUND_JOINTS = {"Hips": "L_7", "Spine1": "L_1", "Neck": "C_7", "Head": "C_1"}
_HOUND_JOINTS |= {"Tail": "Ca_1", "Tail1": "Ca_11", "Tail1End": "Ca_21"}


@dataclass(frozen=True)
class Rig:
    """At rest it heads along x, in millimetres."""

    vertices: Array
    normals: Array
    texture_places: Array
    triangles: Array
    weights: Array
    """Vertices x bones."""
    joints: Array
    texture: Array

    def posed(self, joints: Array, girth: float) -> Array:
        """Vertices x (place, normal). Each bone follows the line between its two joints."""
        (rest, rest_lengths), (now, lengths) = _frames(self.joints), _frames(joints)
        scales = np.full((len(_BONES), 3), girth * lengths[:2].sum() / rest_lengths[:2].sum())
        scales[:, 0] = lengths / rest_lengths
        scales[_SKULL] = scales[_SKULL, 0]
        linear = now @ (scales[..., None] * rest.transpose(0, 2, 1))
        shifts = joints[_BONES[:, 0]] - (linear @ self.joints[_BONES[:, 0], :, None])[..., 0]
        blended = self.weights @ np.hstack([linear.reshape(-1, 9), shifts]).astype(np.float32)
        linear = blended[:, :9].reshape(-1, 3, 3)
        places = np.einsum("vij,vj->vi", linear, self.vertices) + blended[:, 9:]
        return np.hstack([places, np.einsum("vij,vj->vi", linear, self.normals)])


def _frames(joints: Array) -> tuple[Array, Array]:
    """Each bone's axes as columns (along it, to the dog's left, and the third), and its length."""
    along = joints[_BONES[:, 1]] - joints[_BONES[:, 0]]
    left = np.tile(unit(np.cross(UP, joints[NECK] - joints[HIPS])), (len(_BONES), 1))
    left[_SKULL] = unit(0.2 * left[0] + np.cross(UP, unit(along[_SKULL])))
    third = unit(np.cross(along, left))
    return np.stack([unit(along), np.cross(third, unit(along)), third], axis=2), np.linalg.norm(along, axis=1)


def _bone(joint: str) -> int:
    """The bone that starts at this joint or, where none does, the one that carries it."""
    starts, ends = ([JOINTS[one] for one in column] for column in _BONES.T)
    if joint in starts or joint in ends:
        return (starts if joint in starts else ends).index(joint)
    return 0 if joint == "Spine" else 1


def _rig(
    vertices: Array, places: Array, triangles: Array, weights: Array, joints: dict[str, Array], texture: bytes
) -> Rig:
    joints = {"HeadEnd": vertices[vertices[:, 0].argmax()]} | joints
    # Along a seam of the texture a vertex stands twice, and both must share one normal.
    _, shared = np.unique(vertices.round(4), axis=0, return_inverse=True)
    corners, normals = vertices[triangles], np.zeros_like(vertices)
    faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    np.add.at(normals, shared[triangles], faces[:, None])
    picture = Image.open(io.BytesIO(texture)).convert("RGB").resize((512, 512))
    return Rig(
        (1000 * vertices).astype(np.float32),
        unit(normals[shared]).astype(np.float32),
        places,
        triangles.astype(np.int32),
        (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32),
        1000 * np.array([joints.get(name, joints["Hips"]) for name in JOINTS], float),
        np.asarray(picture),
    )


def _hound(folder: Path) -> Rig:
    """From MuJoCo's skin format."""
    file = io.BytesIO((folder / "dog_skin.skn").read_bytes())

    def read(kind: str, count: int, width: int = 1) -> Array:
        return np.frombuffer(file.read(4 * count * width), kind).reshape(count, width)

    vertex_count, place_count, triangle_count, bone_count = read("<i4", 4)[:, 0]
    vertices, places = read("<f4", vertex_count, 3), read("<f4", place_count, 2)
    triangles, weights, bound = read("<i4", triangle_count, 3), np.zeros((vertex_count, len(_BONES))), {}
    for _ in range(bone_count):
        name = file.read(40).partition(b"\0")[0].decode()
        part, _, suffix = name.rpartition("_")
        if part in _HOUND_LEGS:
            name = joint = {"L": "Left", "R": "Right"}[suffix] + _HOUND_LEGS[part]
        else:
            joint = ("Tail" if int(suffix) < 11 else "Tail1") if part == "Ca" else _HOUND_BONES[part or name]
        bound[name] = read("<f4", 1, 7)[0, :3]
        count = read("<i4", 1)[0, 0]
        rows = read("<i4", count)[:, 0]
        weights[rows, _bone("Head" if name in ("C_1", "C_2") else joint)] += read("<f4", count)[:, 0]
    joints = bound | {ours: bound[theirs] for ours, theirs in _HOUND_JOINTS.items()}
    return _rig(vertices, places, triangles, weights, joints, (folder / "skin_texture.png").read_bytes())


def _gltf(path: Path) -> Rig:
    """The body alone, without eyes, claws or fur."""
    file = GLTF2().load(path)

    def content(view: int) -> bytes:
        span = file.bufferViews[view]
        return bytes(file.binary_blob()[span.byteOffset : span.byteOffset + span.byteLength])

    def read(number: int) -> Array:
        accessor = file.accessors[number]
        kind = {5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor.componentType]
        return np.frombuffer(content(accessor.bufferView), kind).reshape(accessor.count, -1)

    def ours(places: Array) -> Array:
        return places[..., [1, 0, 2]] * [-1, -1, 1]

    body, skin = file.meshes[0].primitives[0], file.skins[0]
    names = [file.nodes[node].name.replace("Site", "End") for node in skin.joints]
    bound = ours(np.linalg.inv(read(skin.inverseBindMatrices).reshape(-1, 4, 4))[:, 3, :3])
    vertices, bones = ours(read(body.attributes.POSITION)), np.array(list(map(_bone, names)))
    weights = np.zeros((len(vertices), len(_BONES)))
    rows = np.arange(len(vertices))[:, None]
    np.add.at(weights, (rows, bones[read(body.attributes.JOINTS_0)]), read(body.attributes.WEIGHTS_0))
    texture = file.textures[file.materials[body.material].pbrMetallicRoughness.baseColorTexture.index]
    return _rig(
        vertices,
        read(body.attributes.TEXCOORD_0),
        read(body.indices).reshape(-1, 3)[:, ::-1],
        weights,
        dict(zip(names, bound, strict=True)),
        content(file.images[texture.source].bufferView),
    )


@cache
def read_rig(data: Path, name: str) -> Rig:
    folder = data / "dog-motion"
    return _hound(folder / name) if name == "hound" else _gltf(folder / f"{name}.glb")
