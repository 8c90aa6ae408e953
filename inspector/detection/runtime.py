"""Runs ONNX networks in OpenVINO."""

import os
import queue
import sys
import threading
from functools import cache
from pathlib import Path
from typing import Any, Literal

from inspector.photos import Array
from inspector.support.parallel import WORKERS

Cores = Literal["all", "one", "shared"]
CONFIGS: dict[Cores, dict[str, Any]] = {
    "all": {"PERFORMANCE_HINT": "LATENCY"},
    # For a tiny network, where waking a second core takes longer than it saves.
    "one": {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": 1},
    # For several threads at once: each call is slower, and all together are faster.
    "shared": {
        "PERFORMANCE_HINT": "THROUGHPUT",
        "NUM_STREAMS": str(min(WORKERS, os.cpu_count() or 1)),
    },
}
_STARTING = threading.Lock()


@cache
def _core() -> Any:
    # Importing OpenVINO imports its model converter, which reports to Google Analytics. We do not
    # use the converter, and OpenVINO carries on without it when this entry makes the import fail.
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    import openvino

    return openvino.Core()


class Network:
    """A compiled network. It takes one picture or feature grid, and handles the batch axis."""

    def __init__(self, file: Path, exact: bool = False, cores: Cores = "all") -> None:
        """Compile the network. `exact` keeps float32 on processors that would use 16 bits."""
        config = CONFIGS[cores] | {"ENABLE_CPU_PINNING": False}
        if exact:
            config["INFERENCE_PRECISION_HINT"] = "f32"
        with _STARTING:
            core = _core()
        # From bytes, so that no file stays mapped and any Unicode path works on Windows.
        self._compiled = core.compile_model(core.read_model(file.read_bytes()), "CPU", config)
        self._idle = queue.LifoQueue[Any]()
        for _ in range(WORKERS if cores == "shared" else 1):
            self._idle.put(self._compiled.create_infer_request())

    def __call__(self, values: Array) -> Array:
        """Run the network, and return its first output."""
        return self.outputs(values)[0]

    def outputs(self, values: Array) -> list[Array]:
        request = self._idle.get()
        try:
            return [output[0] for output in request.infer([values[None]]).to_tuple()]
        finally:
            self._idle.put(request)
