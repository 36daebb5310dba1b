"""Writes an ONNX graph node by node, for the models that are converted on the user's machine."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

MICROSOFT = "com.microsoft"
Shape = tuple[type[np.generic], Sequence[int | str | None] | None]

_IN_INTEGERS = 4
_LARGE_FROM_BYTES, _PAGE_BYTES = 2**16, 2**14


class GraphWriter:
    """Large constants go straight to a file beside the graph, so a model is never in memory as a whole."""

    def __init__(self, path: Path) -> None:
        self._path, self._weights = path, path.with_suffix(".weights")
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._optional: dict[str, Shape] = {}

    def add(self, operation: str, *inputs: str | NDArray[Any], outputs: Sequence[str] = (), **attributes: Any) -> str:
        """Add a node and return its first output's name. An array among the inputs becomes a constant."""
        from onnx import helper

        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        outputs = outputs or [f"{operation}{len(self._nodes)}"]
        self._nodes.append(helper.make_node(operation, names, outputs, **attributes))
        return outputs[0]

    def quantised_product(self, states: str, steps: NDArray[Any], scales: NDArray[Any], *, bits: int) -> str:
        """Multiply by weights given as rows of blocks of bytes, with a scale for each block."""
        rows, blocks, size = steps.shape
        shape = {"N": rows, "K": blocks * size * 8 // bits, "bits": bits, "block_size": size * 8 // bits}
        return self.add(
            "MatMulNBits", states, steps, scales.ravel(), domain=MICROSOFT, accuracy_level=_IN_INTEGERS, **shape
        )

    def constant(self, array: NDArray[Any]) -> str:
        from onnx import external_data_helper, numpy_helper

        tensor = numpy_helper.from_array(array, f"constant{len(self._constants)}")
        if array.nbytes >= _LARGE_FROM_BYTES:
            with self._weights.open("ab") as file:
                file.write(bytes(-file.tell() % _PAGE_BYTES))
                external_data_helper.set_external_data(tensor, self._weights.name, file.tell(), array.nbytes)
                file.write(tensor.raw_data)
            tensor.ClearField("raw_data")
        # A fresh copy: the message keeps the memory of a field that was cleared.
        self._constants.append(type(tensor).FromString(tensor.SerializeToString()))
        return tensor.name

    def optional_input(self, name: str, shape: Sequence[int | str]) -> str:
        """Add an input of floats. Where it is not given, the axis that has a name in `shape` has the length 0."""
        from onnx import numpy_helper

        empty = np.zeros([0 if isinstance(length, str) else length for length in shape], np.float32)
        self._constants.append(numpy_helper.from_array(empty, name))
        self._optional[name] = np.float32, [None if isinstance(length, str) else length for length in shape]
        return name

    def save(self, inputs: Mapping[str, Shape], outputs: Sequence[str]) -> None:
        """The outputs are 32-bit floats."""
        from onnx import helper

        def described(name: str, kind: type[np.generic], shape: Sequence[int | str | None] | None) -> Any:
            return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), shape)

        given = [described(name, *shape) for name, shape in {**inputs, **self._optional}.items()]
        made = [described(name, np.float32, None) for name in outputs]
        graph = helper.make_graph(self._nodes, self._path.stem, given, made, self._constants)
        sets = [helper.make_opsetid("", 20), helper.make_opsetid(MICROSOFT, 1)]
        self._path.write_bytes(helper.make_model(graph, opset_imports=sets, ir_version=9).SerializeToString())


def open_session(graph: Path, threads: int, *, runs_all_the_time: bool = False) -> Any:
    """One that `runs_all_the_time` keeps its working memory, and its threads spin while they wait for each other.

    Any other runs beside that one, where spinning would double its cost.
    """
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_cpu_mem_arena = threads, runs_all_the_time
    options.enable_mem_pattern, options.log_severity_level = False, 4
    options.add_session_config_entry("session.intra_op.allow_spinning", str(int(runs_all_the_time)))
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
