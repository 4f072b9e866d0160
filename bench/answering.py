"""Time answering beside ONNX Runtime int8 and OpenVINO, on the same weights and cores.

Quoth's time runs from text to results. A peer's is the model alone, on inputs made ready
beforehand, in whichever of its settings is fastest here.
"""

import argparse
import json
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import torch  # First, so that the newer C++ library that it needs is the one loaded.

# isort: split
import nncf
import onnx
import openvino
from onnxruntime.quantization import QuantType, quant_pre_process, quantize_dynamic

import peers
import reference
from inputs import Examples, Inputs
from peers import Feed, Variant, median_milliseconds, seconds_for
from programs import BUILD, BUNDLED_MODEL, CORES, run

PEERS: dict[str, list[Variant]] = {
    "ONNX Runtime int8": [peers.onnx_runtime],
    "OpenVINO": [
        peers.open_vino_int8_bf16,
        peers.open_vino_int8_fp32,
        peers.open_vino_bf16,
        peers.open_vino_fp32,
    ],
}


class Converted:
    """The model's files for each peer, and inputs for them."""

    def __init__(self, model: Path, examples: Examples, directory: Path) -> None:
        self.examples, self.directory = examples, directory
        axes = {
            name: {0: "batch", 1: "question" if "question" in name else "passage"}
            for name in Inputs._fields
        }
        for name in ("passage_characters", "question_characters"):
            axes[name][2] = name
        plain = directory / "plain.onnx"
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                reference.load(model).eval(),
                (examples.inputs([0]),),
                plain,
                input_names=list(Inputs._fields),
                dynamic_axes=axes,
                dynamo=False,
            )
        self.names = [given.name for given in onnx.load(plain).graph.input]

    def quantize_for_open_vino(self) -> None:
        # NNCF needs inputs of one shape, and its ranges do not affect the speed.
        fitted_to = self.feeds([[0]])
        # OpenVINO cannot compile these LSTMs once they are quantised, and NNCF would fix a
        # depthwise convolution's input to the length that it was fitted on.
        quantized = nncf.quantize(
            openvino.convert_model(self.directory / "plain.onnx"),
            nncf.Dataset(fitted_to),
            subset_size=len(fitted_to),
            ignored_scope=nncf.Scope(types=["LSTMSequence", "GroupConvolution"], validate=False),
        )
        openvino.save_model(quantized, self.directory / "int8.xml")

    def quantize_for_onnx_runtime(self) -> None:
        directory = self.directory
        quant_pre_process(
            directory / "plain.onnx", directory / "ready.onnx", skip_symbolic_shape=True
        )
        # Its integer convolution is slower than its fp32 one, so that stays as it is.
        quantize_dynamic(
            directory / "ready.onnx",
            directory / "int8.onnx",
            ["MatMul", "LSTM"],
            weight_type=QuantType.QInt8,
        )

    def feeds(self, batches: list[list[int]]) -> list[Feed]:
        return [
            {name: getattr(inputs, name).numpy() for name in self.names}
            for inputs in map(self.examples.inputs, batches)
        ]

    def throughput(self, make: Variant, threads: int, batch: int, count: int) -> float:
        """Batches are sorted by length, not masked, and seen once before, to flatter the peer."""
        batches = self.examples.batches_by_length(batch)[: max(CORES, count // batch)]
        calls, feeds = make(self.directory, threads, CORES // threads), self.feeds(batches)
        seconds = min(seconds_for(calls, feeds) for _ in range(2))
        rows = sum(int(self.examples.lengths_of(chosen).passage.sum()) for chosen in batches)
        return rows / float(self.examples.lengths.passage.float().mean()) / seconds

    def latency(self, make: Variant, threads: int, step: int) -> float:
        (call,) = make(self.directory, threads, 1)
        feeds = self.feeds([[i] for i in range(0, len(self.examples), step)])
        return min(median_milliseconds(call, feeds) for _ in range(2))


def compare(name: str, converted: Converted, ours: list[object], rounds: int) -> None:
    alone = [(make, threads) for make in PEERS[name] for threads in {1, CORES}]
    waits = {
        setting: converted.latency(*setting, len(converted.examples) // 16) for setting in alone
    }
    rates = {
        (*setting, batch): converted.throughput(*setting, batch, 64)
        for setting in alone
        for batch in (1, 4, 16)
    }
    lone, _ = min(waits, key=waits.__getitem__)
    make, threads, batch = max(rates, key=rates.__getitem__)
    print(f"{name}: best as {make.__name__}, {threads=}, {batch=};", end=" ")
    print(f"for one question as {lone.__name__}")
    for _ in range(rounds):
        timed = json.loads(run(*ours).output)
        rate, wait = timed["questions_per_second"], timed["median_milliseconds"]
        peer_rate = converted.throughput(make, threads, batch, 1000)
        peer_wait = min(converted.latency(lone, count, 12) for count in {1, CORES})
        print(
            f"  questions/s {rate:.0f} against {peer_rate:.0f} ({rate / peer_rate:.2f}x); "
            f"median ms {wait:.2f} against {peer_wait:.2f} ({peer_wait / wait:.2f}x)",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, default=BUNDLED_MODEL)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peers", default="", help="only those whose name holds this")
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    ours = [BUILD / "quoth-bench", "answer", arguments.data, "--model", arguments.model]
    with TemporaryDirectory() as directory:
        examples = Examples(arguments.data, arguments.model)
        converted = Converted(arguments.model, examples, Path(directory))
        quantizers = converted.quantize_for_onnx_runtime, converted.quantize_for_open_vino
        for name, quantize in zip(PEERS, quantizers, strict=True):
            if arguments.peers in name:
                quantize()
                compare(name, converted, ours, arguments.rounds)


if __name__ == "__main__":
    main()
