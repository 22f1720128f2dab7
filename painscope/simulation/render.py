"""Draws a moving dog before real photos, with OpenGL and no screen. Mesa does it without a GPU."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import cv2
import moderngl
import numpy as np
from numpy.random import Generator

from painscope.core.geometry import Array
from painscope.core.tables import read_json
from painscope.media.photos import read_photo
from painscope.simulation.body import HIPS, NECK, unit
from painscope.simulation.camera import Camera
from painscope.simulation.rigs import RIGS, Rig, read_rig

_COATS = np.array(
    [
        (24, 22, 24),
        (62, 40, 28),
        (150, 88, 42),
        (196, 150, 92),
        (226, 206, 168),
        (236, 233, 226),
        (120, 120, 124),
    ]
)
_CAMERA = "#version 330\nuniform vec3 eye; uniform mat3 axes; uniform vec2 focal;\n"
_DOG_VERTEX = """
in vec3 place, normal, rest; in vec2 uv; out vec3 n, r; out vec2 t;
void main() {
    vec3 seen = (place - eye) * axes;
    gl_Position = vec4(seen.xy * focal, seen.z - 400., seen.z);
    n = normal; r = rest; t = uv;
}"""
_DOG_FRAGMENT = """
uniform sampler2D skin, noise; uniform vec3 coat, patches, sun; uniform float dyed, patchy, ambient;
in vec3 n, r; in vec2 t; out vec3 colour;
void main() {
    vec3 own = texture(skin, t).rgb;
    float blot = smoothstep(patchy - .03, patchy + .03, texture(noise, (r.xz + .6 * r.y) / 9000.).r);
    vec3 dye = mix(patches, coat, blot) * (.62 + .8 * own.g);
    float fur = .84 + .32 * texture(noise, (r.xz + r.y) / vec2(1100., 420.)).g;
    vec3 normal = normalize(n);
    float light = ambient * (.8 + .25 * normal.z) + (1.25 - ambient) * max(dot(normal, sun), 0.);
    colour = mix(own, dye, dyed) * fur * light + .05 * pow(max(dot(normal, sun), 0.), 8.);
}"""
_SCENE_VERTEX = """
in vec2 corner; out vec3 ray; out vec2 screen;
void main() { gl_Position = vec4(corner, 0., 1.); screen = corner; ray = axes * vec3(corner / focal, 1.); }"""
_SCENE_FRAGMENT = """
uniform sampler2D ground, backdrop; uniform vec2 hips, neck; uniform float shade, flat_photo;
in vec3 ray; in vec2 screen; out vec3 colour;
void main() {
    float to_wall = 11000. / length(ray.xy), to_ground = ray.z < 0. ? -eye.z / ray.z : 1e9;
    vec3 at = eye + ray * min(to_wall, to_ground);
    vec2 spine = neck - hips, off = at.xy - hips;
    float apart = length(off - spine * clamp(dot(off, spine) / dot(spine, spine), 0., 1.));
    vec3 floor_colour = texture(ground, at.xy / 2200.).rgb * (1. - shade * smoothstep(260., 60., apart));
    vec3 wall_colour = texture(backdrop, vec2(acos(cos(atan(at.y, at.x))) * 2., 1. - at.z / 3500.)).rgb;
    colour = to_ground < to_wall ? floor_colour : wall_colour;
    if (flat_photo > 0.) colour = texture(backdrop, screen / 2. + .5).rgb;
}"""


@cache
def _backgrounds(data: Path, split: str) -> list[Path]:
    """The photos of `scenes` in which no animal is marked."""
    file = read_json(data / f"scenes/{split}.json", dict[str, Any], "a COCO file", "Fetch the data again.")
    animals = {one["image_id"] for one in file["annotations"]}
    names = [Path(one["file_name"]).name for one in file["images"] if one["id"] not in animals]
    return [data / "scenes/images" / name for name in names]


def _scenery(data: Path, split: str | None, rng: Generator) -> list[Array]:
    """For the ground and the backdrop: two photos or, with no split, a lawn and a hedge under the sky."""
    if split:
        photos = _backgrounds(data, split)
        return [read_photo(photos[one]) for one in rng.integers(len(photos), size=2)]
    leaves = cv2.resize(rng.normal(1, 0.13, (96, 128)), (512, 384))[..., None]
    hedge = np.where(np.arange(384)[:, None, None] < 210, [176, 205, 235], leaves * [58, 88, 52])
    return [(leaves * [96, 150, 58]).clip(0, 255).astype(np.uint8), hedge.astype(np.uint8)]


@dataclass(frozen=True)
class Look:
    rig: Rig
    ground: Array
    backdrop: Array
    noise: Array
    uniforms: dict[str, Any]

    @classmethod
    def random(cls, data: Path, split: str | None, rng: Generator, flat_share: float = 0.0) -> Self:
        """In `flat_share` of the looks a photo fills the picture, and does not move with the camera."""
        ground, backdrop = _scenery(data, split, rng)
        ground = cv2.resize(ground[-len(ground) // 4 :], (256, 256)).astype(float)
        ground = (
            0.5 * ground
            + 0.3 * ground.mean(axis=(0, 1))
            + 30
            + rng.normal(0, rng.uniform(2, 16), (256, 256, 1))
        )
        mirrored = np.pad(ground.clip(0, 255).astype(np.uint8), ((0, 256), (0, 256), (0, 0)), "symmetric")
        coat, patches = _COATS[rng.integers(len(_COATS), size=2)] / 255
        uniforms = {
            "coat": tuple(coat),
            "patches": tuple(patches),
            "patchy": rng.choice([-1, 0.35, 0.5], p=[0.6, 0.2, 0.2]),
            "dyed": rng.choice([0, 0.7, 1], p=[0.25, 0.15, 0.6]),
            "sun": tuple(unit(rng.normal(size=3) * [1, 1, 0] + [0, 0, 1.1])),
            "ambient": rng.uniform(0.5, 0.95),
            "shade": rng.uniform(0.1, 0.55),
            "flat_photo": float(rng.random() < flat_share),
        }
        rig = read_rig(data, RIGS[rng.choice(len(RIGS), p=[0.5, 0.25, 0.25])])
        return cls(rig, mirrored, backdrop, rng.integers(0, 256, (64, 64, 3), np.uint8), uniforms)


class _Stage:
    """One OpenGL context. Its shaders take longer to compile than a stride takes to draw."""

    def __init__(self) -> None:
        backend: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
        self.context = moderngl.create_context(standalone=True, **backend)
        self.context.gc_mode = "auto"
        self.dog, self.scene = (
            self.context.program(vertex_shader=_CAMERA + vertex, fragment_shader=_CAMERA + fragment)
            for vertex, fragment in ((_DOG_VERTEX, _DOG_FRAGMENT), (_SCENE_VERTEX, _SCENE_FRAGMENT))
        )
        self.set(skin=0, noise=1, ground=2, backdrop=3)

    def set(self, **uniforms: Any) -> None:
        for program in (self.dog, self.scene):
            for name in uniforms.keys() & set(program):
                program[name] = uniforms[name]

    def buffer(self, values: Array, kind: str = "f4") -> moderngl.Buffer:
        return self.context.buffer(np.ascontiguousarray(values, kind))

    def texture(self, picture: Array, place: int) -> moderngl.Texture:
        texture = self.context.texture(picture.shape[1::-1], 3, np.ascontiguousarray(picture))
        texture.build_mipmaps()
        texture.filter = (moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR)
        texture.use(place)
        return texture


_stage = cache(_Stage)


def render(joints: Array, camera: Camera, look: Look, girth: float = 1.0) -> Iterator[Array]:
    """Each frame's RGB pixels. One clip is drawn at a time, and all on one thread."""
    stage, rig, (width, height) = _stage(), look.rig, camera.size
    context, pictures = stage.context, (rig.texture, look.noise, look.ground, look.backdrop)
    textures = [stage.texture(picture, place) for place, picture in enumerate(pictures)]
    posed = stage.buffer(rig.posed(joints[0], girth))
    parts = [(stage.buffer(rig.vertices), "3f", "rest"), (stage.buffer(rig.texture_places), "2f", "uv")]
    dog = context.vertex_array(
        stage.dog, [(posed, "3f 3f", "place", "normal"), *parts], stage.buffer(rig.triangles, "i4")
    )
    scene = context.vertex_array(stage.scene, stage.buffer(np.array([-1, -1, 3, -1, -1, 3])), "corner")
    target = context.simple_framebuffer(camera.size)
    target.use()
    stage.set(focal=(2 * camera.focal / width, 2 * camera.focal / height), **look.uniforms)
    for pose, eye, axes in zip(joints, camera.places, camera.axes, strict=True):
        stage.set(
            eye=tuple(eye), axes=tuple(axes.ravel()), hips=tuple(pose[HIPS, :2]), neck=tuple(pose[NECK, :2])
        )
        posed.write(rig.posed(pose, girth))
        target.clear()
        context.enable_only(moderngl.NOTHING)
        scene.render()
        context.enable_only(moderngl.DEPTH_TEST)
        dog.render()
        pixels = np.frombuffer(target.read(components=4), np.uint8).reshape(height, width, 4)
        yield cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB), (3, 3), 0.6)
    del textures
