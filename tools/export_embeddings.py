"""Convert minishlab/potion-base-8M to the int8 table and vocabulary in models/embeddings.

hf download minishlab/potion-base-8M model.safetensors tokenizer.json --local-dir potion
python tools/export_embeddings.py potion models/embeddings
"""

import argparse
import json
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model_directory", type=Path)
    parser.add_argument("output_directory", type=Path)
    arguments = parser.parse_args()

    vectors = load_file(arguments.model_directory / "model.safetensors")["embeddings"]
    tokenizer = json.loads((arguments.model_directory / "tokenizer.json").read_bytes())
    token_ids = tokenizer["model"]["vocab"]
    # A vector's norm is its token's weight, so each row has its own scale.
    scales = np.abs(vectors).max(axis=1) / np.float32(127)
    quantized = np.rint(vectors / np.where(scales > 0, scales, 1)[:, None]).astype(np.int8)

    arguments.output_directory.mkdir(parents=True, exist_ok=True)
    table = arguments.output_directory / "vectors.safetensors"
    save_file({"vectors": quantized, "scales": scales}, table)
    table.chmod(0o644)
    vocabulary = "".join(f"{token}\n" for token in sorted(token_ids, key=token_ids.get))
    (arguments.output_directory / "vocab.txt").write_text(vocabulary, encoding="utf-8")


if __name__ == "__main__":
    main()
