"""Runs ONNX networks in OpenVINO."""

import sys
import threading
from functools import cache
from pathlib import Path
from typing import Any

from inspector.photos import Array


@cache
def _core() -> Any:
    # Importing OpenVINO imports its model converter, which reports to Google Analytics. We do not
    # use the converter, and OpenVINO carries on without it when this entry makes the import fail.
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    import openvino

    return openvino.Core()


class Network:
    """One picture or feature grid in; the batch axis is added and removed here."""

    def __init__(self, file: Path, exact: bool = False) -> None:
        """`exact` keeps float32 on processors that would otherwise use 16 bits."""
        config: dict[str, Any] = {"PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False}
        if exact:
            config["INFERENCE_PRECISION_HINT"] = "f32"
        # From bytes, so that no file stays mapped and any Unicode path works on Windows.
        graph = _core().read_model(file.read_bytes())
        self._request = _core().compile_model(graph, "CPU", config).create_infer_request()
        self._lock = threading.Lock()

    def __call__(self, values: Array) -> Array:
        """The first output."""
        return self.outputs(values)[0]

    def outputs(self, values: Array) -> list[Array]:
        with self._lock:
            return [output[0] for output in self._request.infer([values[None]]).to_tuple()]
