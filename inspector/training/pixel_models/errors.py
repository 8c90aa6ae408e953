"""Per-pixel errors between a reconstruction and its picture. Each is 0 where they are equal."""

from collections.abc import Callable

from torch import Tensor
from torch.nn import functional

WINDOW = 7  # pixels
SSIM_LEVEL, SSIM_CONTRAST = 0.01**2, 0.03**2  # the constants of Wang et al. (2004)
EDGE = 1e-3  # keeps logarithms finite


def squared(rebuilt: Tensor, pictures: Tensor) -> Tensor:
    return (rebuilt - pictures).square().mean(1, keepdim=True)


def cross_entropy(rebuilt: Tensor, pictures: Tensor) -> Tensor:
    """Return the cross-entropy minus the picture's own entropy, which no network can remove."""
    q, p = (values.clamp(EDGE, 1 - EDGE) for values in (rebuilt, pictures))
    both = p * (p / q).log() + (1 - p) * ((1 - p) / (1 - q)).log()
    return both.mean(1, keepdim=True).clamp(min=0)


def ssim(rebuilt: Tensor, pictures: Tensor) -> Tensor:
    """Return 1 - SSIM of the brightness, plus a squared error so that colour counts too."""

    def local(values: Tensor) -> Tensor:
        for kernel in ((WINDOW, 1), (1, WINDOW)):
            padding = kernel[0] // 2, kernel[1] // 2
            values = functional.avg_pool2d(values, kernel, 1, padding, count_include_pad=False)
        return values

    x, y = rebuilt.mean(1, keepdim=True), pictures.mean(1, keepdim=True)
    mean_x, mean_y = local(x), local(y)
    product, squares = mean_x * mean_y, mean_x.square() + mean_y.square()
    level = (2 * product + SSIM_LEVEL) / (squares + SSIM_LEVEL)
    structure = (2 * (local(x * y) - product) + SSIM_CONTRAST) / (
        local(x * x + y * y) - squares + SSIM_CONTRAST
    )
    return (1 - level * structure).clamp(min=0) + squared(rebuilt, pictures) / SSIM_CONTRAST / 10


BY_NAME: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "squared": squared,
    "cross-entropy": cross_entropy,
    "ssim": ssim,
}
