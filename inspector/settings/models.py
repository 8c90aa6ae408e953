"""The models that can be trained, and the options that each one takes."""

from dataclasses import dataclass
from typing import Any

STANDARD = "standard"


@dataclass(frozen=True)
class Option:
    about: str
    choices: tuple[str, ...] = ()
    kind: type = str
    low: float = 0
    high: float = 0


OPTIONS = {
    "code": Option("the length of the code", kind=int, low=1, high=2048),
    "error": Option("how a reconstruction is compared", ("squared", "cross-entropy", "ssim")),
    "corruption": Option("what is done to the input", ("gaussian", "salt-and-pepper", "block")),
    "penalty": Option("what keeps the code sparse", ("kl", "l1")),
    "strength": Option("of the corruption or penalty, beside the usual", kind=float, high=100),
    "solver": Option("how the linear autoencoder is fitted", ("exact", "gradient")),
    "activation": Option(
        "between the layers", ("sigmoid", "tanh", "relu", "leaky-relu", "prelu", "elu", "gelu")
    ),
    "dropout": Option("the share of units dropped in training", kind=float, high=0.9),
    "weight_decay": Option("how hard weights are pulled to zero", kind=float, high=1),
    "tied": Option("the decoder uses the encoder's weights", kind=bool),
    "batch_norm": Option("normalise each layer over the batch", kind=bool),
    "early_stopping": Option("keep the weights that did best on the validation photos", kind=bool),
    "polar": Option("unwrap a round part about its centre", kind=bool),
}

_TRAINED = {"dropout": 0.0, "weight_decay": 0.01, "early_stopping": True}
_PIXEL = _TRAINED | {"code": 32, "error": "squared", "activation": "leaky-relu"}
_PIXEL |= {"tied": False, "batch_norm": False, "polar": False}

# For each model, the options that apply to it, with their defaults.
MODELS: dict[str, dict[str, Any]] = {
    STANDARD: _TRAINED | {"dropout": 0.3},
    "pixel": _PIXEL,
    "pca": {"code": 64, "solver": "exact", "polar": False},
    "denoising": _PIXEL | {"corruption": "block", "strength": 1.0},
    "sparse": _PIXEL | {"code": 128, "penalty": "kl", "strength": 1.0},
    "contractive": _PIXEL | {"strength": 1.0},
    "variational": _PIXEL | {"strength": 1.0},
    "stacked": _PIXEL,
}
ABOUT = {
    STANDARD: "Rebuilds pretrained features. The default, and usually the best.",
    "pixel": "Squeezes the pixels through a short code, with convolutions.",
    "pca": "The linear autoencoder. It trains in seconds.",
    "denoising": "Learns to repair a spoiled photo.",
    "sparse": "Has a long code, of which few numbers are active at a time.",
    "contractive": "Has a code that moves little when the photo does.",
    "variational": "Has a noisy code, held close to a normal distribution.",
    "stacked": "Learns one layer at a time, and then all together.",
}


def rebuilds_pixels(model: str) -> bool:
    """Whether the model has a code of a chosen length, and a reconstruction to look at."""
    return "code" in MODELS[model]
