"""ONNX Runtime sessions, and how many run at once."""

import os
from pathlib import Path
from typing import Any

import onnxruntime

from polywire.errors import ModelError

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_NO_CUDA = "CUDA is not available: it needs a GPU, and onnxruntime-gpu in place of onnxruntime"


def usable_cores() -> int:
    """The cores this process may use, or `OMP_NUM_THREADS`, as in other numerical libraries."""
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def check_device(device: str) -> None:
    if device not in _PROVIDERS:
        raise ModelError(f"the device is cpu or cuda, not {device!r}")
    if _PROVIDERS[device] not in onnxruntime.get_available_providers():
        raise ModelError(_NO_CUDA)


def open_session(graph: Path, device: str = "cpu") -> Any:
    """A single-threaded session: one run a core is faster than cores sharing each operator."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # A memory plan is kept for each input shape, and every length of text is a shape.
    options.enable_mem_pattern = False
    # The higher levels fuse operators into ones that are slower on a CPU, and delay the start.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.log_severity_level = 3
    try:
        session = onnxruntime.InferenceSession(
            graph,
            options,
            providers=[_PROVIDERS[device]],
        )
    except Exception as error:  # ONNX Runtime's errors have no common base.
        raise ModelError(f"cannot load {graph}; delete its folder to rebuild: {error}") from error
    # A provider that fails to start is only logged, and the CPU silently takes its place.
    if _PROVIDERS[device] not in session.get_providers():
        raise ModelError(_NO_CUDA)
    return session
