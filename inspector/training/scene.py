"""The scene autoencoder: from a photo under any conditions to the scene as it was trained."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from inspector.detection.geometry import grow
from inspector.photos import Array
from inspector.training import augmentation, devices, loop
from inspector.training.optimiser import LearningRates

BATCH = 8
RATES = LearningRates(
    adam=0.008, muon=0.02
)  # a closer fit makes the limits too tight for new photos
STRIDE = 16


def convolution(inputs: int, outputs: int, stride: int = 1, side: int = 3) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, side, stride, (side - 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class SceneNetwork(nn.Module):
    """Thumbnail (N, H, W, 3) -> the expected thumbnail and the part's mask (N, H, W, 4)."""

    def __init__(self, mean_scene: Array) -> None:
        super().__init__()
        height, width = mean_scene.shape[:2]
        self.padding = (0, -width % STRIDE, 0, -height % STRIDE)
        self.level = nn.Buffer(torch.from_numpy(np.sqrt(mean_scene.mean(axis=(0, 1)) + 1)))
        self.down4 = nn.Sequential(convolution(3, 16, 2, 4), convolution(16, 32, 2))
        self.down8 = convolution(32, 48, 2)
        self.down16 = nn.Sequential(convolution(48, 64, 2), convolution(64, 64))
        self.place = nn.Parameter(
            torch.zeros(1, 48, *(2 * -(-s // STRIDE) for s in (height, width)))
        )
        self.whole = nn.Sequential(nn.Conv2d(64, 64, 1), nn.ReLU(), nn.Conv2d(64, 64, 1))
        self.narrow = nn.Conv2d(64, 48, 1)
        self.up8 = convolution(48, 32)
        self.up4 = convolution(32, 32)
        self.out = nn.Sequential(nn.Conv2d(32, 4 * 16, 1), nn.PixelShuffle(4))
        for weight in self.out.parameters():  # a random start would stay as a chequered pattern
            nn.init.zeros_(weight)

    def raw(self, seen: Tensor) -> tuple[Tensor, Tensor]:
        """Return sqrt(expected scene) / `level`, and the mask's logits."""
        # Dividing by each channel's mean hides an even change of light entirely.
        tones = (seen / (seen.mean((1, 2), keepdim=True) + 0.01) + 1e-3).sqrt() - 1
        at4 = self.down4(functional.pad(tones.permute(0, 3, 1, 2), self.padding, "replicate"))
        at8 = self.down8(at4) + self.place
        at16 = self.down16(at8)
        at16 = self.narrow(at16 + self.whole(at16.mean((2, 3), keepdim=True)))
        at8 = self.up8(at8 + functional.interpolate(at16, scale_factor=2))
        at4 = self.up4(at4 + functional.interpolate(at8, scale_factor=2))
        output = self.out(at4).permute(0, 2, 3, 1)[:, : seen.shape[1], : seen.shape[2]]
        return 1 + output[..., :3] / 4, output[..., 3] * 4

    def forward(self, seen: Tensor) -> Tensor:
        tones, logits = self.raw(seen)
        expected = (tones.clamp(min=0) * self.level).square().clamp(max=255)
        return torch.cat([expected, logits.sigmoid()[..., None]], dim=-1)


def train_scene(
    thumbnails: Sequence[Array],
    masks: Sequence[Array] | None,
    fit_settings: loop.FitSettings,
    random: Generator,
) -> SceneNetwork:
    """`masks` is None where there is no background."""
    device = devices.device()
    network = SceneNetwork(np.mean(thumbnails, axis=0)).to(
        device, memory_format=torch.channels_last
    )  # type: ignore[call-overload]
    belts = [_without_part(*pair) for pair in zip(thumbnails, masks or [], strict=False)]

    def example(index: int) -> tuple[Array, Array, Array]:
        if masks is None:
            return _changed(
                random, thumbnails[index], np.ones_like(thumbnails[index][..., 0]), None
            )
        return _changed(random, thumbnails[index], masks[index], belts[index])

    def batch_loss() -> Tensor:
        examples = [example(index) for index in random.integers(len(thumbnails), size=BATCH)]
        seen, clean, mask = (
            torch.from_numpy(np.stack(column)).to(device) for column in zip(*examples, strict=True)
        )
        tones, logits = network.raw(seen)
        target = clean.sqrt() / network.level
        # Relative error, with a small part counting as much as its background.
        weight = (1 + mask * (1 / mask.mean().clamp(min=0.05) - 1))[..., None] / (target + 0.3)
        error = ((tones - target).abs() * weight).mean()
        return 2 * error + functional.binary_cross_entropy_with_logits(logits, mask)

    loop.fit(network, [batch_loss], RATES, fit_settings)
    return network


def _without_part(picture: Array, mask: Array) -> Array:
    hole = grow((mask > 0.1).view(np.uint8), 3)
    return cv2.inpaint(picture.round().astype(np.uint8), hole, 3, cv2.INPAINT_NS).astype(np.float32)


def _changed(
    random: Generator, clean: Array, mask: Array, belt: Array | None
) -> tuple[Array, Array, Array]:
    """Augment one example. Return the input, the target scene and the target mask."""
    if belt is not None and random.random() < 0.04:
        clean, mask = belt, np.zeros_like(mask)
    if random.random() < 0.7:
        far = belt is not None and random.random() < 0.2
        matrix = augmentation.movement(random, clean, 0.2 if far else 0.1, 180 if far else 6)
        mask = augmentation.move(mask, matrix, smoothly=True)
        clean = np.clip(augmentation.move(clean, matrix), 0, 255)
    seen = clean
    if random.random() < 0.3:  # a defect must neither cut the mask nor be rebuilt
        seen = augmentation.blend(augmentation.spots(random, seen, 4, 0.07), seen, grow(mask, -2))
    if belt is not None:
        if random.random() < 0.2:  # nor may a wrong or missing component change the background
            seen = augmentation.blend(augmentation.swapped(random, seen), seen, grow(mask, -2))
        if random.random() < 0.25:
            seen = augmentation.blend(seen * augmentation.light(random, seen, 1.2), seen, mask)
        if random.random() < 0.35:
            seen = augmentation.other_belt(random, seen, mask)
        if random.random() < 0.12:
            seen = augmentation.blend(seen, augmentation.striped(random, seen), mask)
        if random.random() < 0.4:
            seen = augmentation.blend(
                seen, augmentation.spots(random, seen, 6, 0.035), grow(mask, 1)
            )
    if random.random() < 0.6:
        seen = seen * augmentation.light(random, seen, 1)
    return np.minimum(seen, 255), clean, mask
