"""fetch_model.py NAME: download a model's ONNX export into the hub's cache."""

import sys
from pathlib import Path

from huggingface_hub import hf_hub_download

for name in ("config.json", "special_tokens_map.json", "tokenizer.json", "tokenizer_config.json", "vocab.txt"):
    folder = Path(hf_hub_download(sys.argv[1], name)).parent
# memsearch and Chroma look for the weights beside the tokenizer.
(folder / "model.onnx").symlink_to(hf_hub_download(sys.argv[1], "onnx/model.onnx"))
