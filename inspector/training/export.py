"""Saves a torch network as ONNX for inspection, and as weights for later fine-tuning."""

import io
import warnings
from pathlib import Path

import torch
from safetensors.torch import load, save
from torch import Tensor, nn


def export(network: nn.Module, example: Tensor, file: Path) -> Path:
    """Write the network as an ONNX graph that takes inputs of exactly the example's shape."""
    graph = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but six times faster than its successor, and its
        # warnings about shapes that become constants do not apply to a graph of one shape.
        warnings.simplefilter("ignore")
        torch.onnx.export(network.cpu().eval(), (example,), graph, dynamo=False, opset_version=20)  # type: ignore[arg-type]
    file.write_bytes(graph.getbuffer())
    return file


def save_weights(network: nn.Module, file: Path) -> None:
    """Save the network's weights beside the ONNX graph `file`."""
    weights = {
        name: tensor.cpu().contiguous().clone() for name, tensor in network.state_dict().items()
    }
    file.with_suffix(".safetensors").write_bytes(save(weights))


def load_weights(file: Path) -> dict[str, Tensor]:
    return load(file.with_suffix(".safetensors").read_bytes())
