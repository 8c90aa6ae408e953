"""The frozen first blocks of DINOv2-S, which turn a picture into a grid of features."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional

from inspector.detection.crop import CELL
from inspector.photos import Array
from inspector.training.export import export
from inspector.training.quantise import quantise

WIDTH = 384
HEADS = 6
BLOCKS = 5  # a sixth finds no more defects in real photos
FIRST_AVERAGED_BLOCK = 3  # counted from 1
PRETRAINED_GRID = 37
MEAN, DEVIATION = 255 * torch.tensor([[0.406, 0.456, 0.485], [0.225, 0.224, 0.229]])  # BGR
# The features hardly tell a green seal from a blue one, so each cell also gets its colour: red
# against blue and green against both, in square roots of grey levels.
OPPOSED = ((-1.0, -0.5), (0.0, 1.0), (1.0, -0.5))
COLOUR_WEIGHT = 2.5  # relative to features of unit variance


class Block(nn.Module):
    """One transformer block, with the published layer scales folded into its weights."""

    def __init__(self, weights: dict[str, Tensor]) -> None:
        super().__init__()

        def linear(*names: str, scale: Tensor | None = None) -> nn.Linear:
            weight = torch.cat([weights[f"{name}.weight"] for name in names])
            bias = torch.cat([weights[f"{name}.bias"] for name in names])
            if scale is not None:
                weight, bias = weight * scale[:, None], bias * scale
            layer = nn.Linear(weight.shape[1], weight.shape[0])
            layer.load_state_dict({"weight": weight, "bias": bias})
            return layer

        def norm(name: str) -> nn.LayerNorm:
            layer = nn.LayerNorm(WIDTH, eps=1e-6)
            layer.load_state_dict({key: weights[f"{name}.{key}"] for key in ("weight", "bias")})
            return layer

        self.norm = norm("norm1")
        self.qkv = linear(*(f"attention.attention.{name}" for name in ("query", "key", "value")))
        self.out = linear("attention.output.dense", scale=weights["layer_scale1.lambda1"])
        self.mlp = nn.Sequential(
            norm("norm2"),
            linear("mlp.fc1"),
            nn.GELU(),
            linear("mlp.fc2", scale=weights["layer_scale2.lambda1"]),
        )

    def forward(self, tokens: Tensor) -> Tensor:  # (1, N, WIDTH)
        heads = self.qkv(self.norm(tokens)).reshape(1, -1, 3 * HEADS, WIDTH // HEADS)
        query, key, value = heads.transpose(1, 2).split(HEADS, dim=1)
        attention = (query @ key.transpose(2, 3) * (WIDTH // HEADS) ** -0.5).softmax(-1)
        tokens = tokens + self.out((attention @ value).transpose(1, 2).reshape(1, -1, WIDTH))
        return tokens + self.mlp(tokens)


class Backbone(nn.Module):
    """BGR bytes (1, H, W, 3) -> features (1, H / CELL, W / CELL, WIDTH + 2).

    Only the cells that are set in `inspected` are read. Each other one repeats the nearest of them.
    """

    def __init__(self, weights_file: Path, inspected: Array, depth: int = BLOCKS) -> None:
        super().__init__()
        self.shape, marks = inspected.shape, torch.from_numpy(inspected)
        self.read = nn.Buffer(marks.flatten().nonzero()[:, 0])
        every, own = (cells.nonzero().float() for cells in (torch.ones_like(marks), marks))
        self.nearest = nn.Buffer(torch.cdist(every, own).argmin(1))
        with safe_open(weights_file, "pt") as file:

            def under(prefix: str) -> dict[str, Tensor]:
                names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118
                return {name.removeprefix(prefix): file.get_tensor(name) for name in names}

            embeddings = under("embeddings.")
            blocks = [Block(under(f"encoder.layer.{number}.")) for number in range(depth)]
        self.blocks = nn.ModuleList(blocks)
        # Blue first, and in the order in which a cell's pixels lie in the picture.
        projection = embeddings["patch_embeddings.projection.weight"].flip(1).permute(2, 3, 1, 0)
        self.projection = nn.Buffer((projection / DEVIATION[:, None]).flatten(0, 2))
        self.mean = nn.Buffer(MEAN.repeat(CELL * CELL))
        self.averaging = nn.Buffer(torch.eye(3).repeat(CELL * CELL, 1))
        positions = embeddings["position_embeddings"]
        self.class_token = nn.Buffer(embeddings["cls_token"] + positions[:, :1])
        square = positions[:, 1:].mT.reshape(1, WIDTH, PRETRAINED_GRID, PRETRAINED_GRID)
        placed = functional.interpolate(square, self.shape, mode="bicubic").flatten(2).mT
        self.positions = nn.Buffer(
            placed[:, self.read] + embeddings["patch_embeddings.projection.bias"]
        )
        self.opposed = nn.Buffer(COLOUR_WEIGHT / CELL * torch.tensor(OPPOSED))

    def forward(self, picture: Tensor) -> Tensor:
        rows, columns = self.shape
        cells = picture.reshape(rows, CELL, columns, 3 * CELL).transpose(1, 2)
        cells = cells.reshape(1, rows * columns, -1)[:, self.read].float()
        placed = (cells - self.mean) @ self.projection + self.positions
        tokens = torch.cat([self.class_token, placed], dim=1)
        outputs = []
        for block in self.blocks:
            tokens = block(tokens)
            outputs.append(tokens)
        first, *others = outputs[FIRST_AVERAGED_BLOCK - 1 :]
        features = functional.layer_norm(sum(others, first), (WIDTH,))
        colours = (cells @ self.averaging).sqrt() @ self.opposed
        extracted = torch.cat([features[:, 1:], colours], dim=-1)
        return extracted[:, self.nearest].reshape(1, rows, columns, -1)


def export_backbone(
    weights_file: Path, inspected: Array, crops: Sequence[Array], file: Path
) -> Path:
    """Export the backbone as ONNX, quantised to 8 bits with these crops of good parts."""
    examples = [torch.from_numpy(crop)[None] for crop in crops]
    return export(quantise(Backbone(weights_file, inspected), examples), examples[0], file)
