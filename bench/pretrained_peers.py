"""A pretrained reader in ONNX Runtime int8, OpenVINO int8 and Transformers, model time alone."""

import warnings
from pathlib import Path

from peers import Feed, Run, Variant, onnx_runtime, open_vino_int8_bf16, open_vino_int8_fp32

NAMES = ("input_ids", "attention_mask")


def export(model: Path, feeds: list[Feed], directory: Path) -> None:
    """Writes each peer's int8 files. OpenVINO fits its activation ranges to `feeds`."""
    import torch

    # isort: split
    import nncf
    import onnx
    import openvino
    from onnxruntime.quantization import QuantType, quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model
    from transformers import AutoModelForQuestionAnswering

    def traced(attention: str) -> Path:
        module = AutoModelForQuestionAnswering.from_pretrained(model, attn_implementation=attention)
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                module.eval(),
                tuple(torch.from_numpy(feeds[0][name]) for name in NAMES),
                directory / "plain.onnx",
                input_names=list(NAMES),
                dynamic_axes={name: {0: "batch", 1: "tokens"} for name in NAMES},
                opset_version=17,
                dynamo=False,
            )
        return directory / "plain.onnx"

    plain = traced("eager")
    fused = optimize_model(str(plain), "bert", opt_level=1)
    print(
        "ONNX Runtime fused", {k: n for k, n in fused.get_fused_operator_statistics().items() if n}
    )
    fused.save_model_to_file(str(directory / "fused.onnx"))
    quantize_dynamic(
        directory / "fused.onnx",
        directory / "int8.onnx",
        weight_type=QuantType.QInt8,
        per_channel=True,
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
    quantized = nncf.quantize(
        openvino.convert_model(plain),
        nncf.Dataset(feeds),
        model_type=nncf.ModelType.TRANSFORMER,
        subset_size=len(feeds),
    )
    openvino.save_model(quantized, directory / "int8.xml")


def pytorch(directory: Path, threads: int, workers: int) -> list[Run]:
    import torch
    from transformers import AutoModelForQuestionAnswering

    torch.set_num_threads(threads)
    module = AutoModelForQuestionAnswering.from_pretrained(directory / "model").eval()

    def call(feed: Feed) -> object:
        with torch.inference_mode():
            return module(**{name: torch.from_numpy(value) for name, value in feed.items()})

    return [call] * workers


PEERS: dict[str, list[Variant]] = {
    "ONNX Runtime int8": [onnx_runtime],
    "OpenVINO int8": [open_vino_int8_bf16, open_vino_int8_fp32],
    "Transformers fp32": [pytorch],
}
