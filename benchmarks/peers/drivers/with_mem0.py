"""with_mem0.py MODEL: mem0 is a library, so this is its command. It answers each JSON-RPC line of stdin."""

import json
import sys
from pathlib import Path

from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from mem0 import Memory

MODEL, DIMENSIONS, USER = sys.argv[1], 384, {"user_id": "user"}

TextEmbedding.add_custom_model(MODEL, PoolingType.MEAN, True, ModelSource(hf=MODEL), DIMENSIONS)
vectors = {"path": str(Path.home() / "qdrant"), "on_disk": True, "embedding_model_dims": DIMENSIONS}
memory = Memory.from_config(
    {
        "llm": {"provider": "lmstudio"},  # never called, and needs no key
        "embedder": {"provider": "fastembed", "config": {"model": MODEL}},
        "vector_store": {"provider": "qdrant", "config": vectors},
    }
)
memory.vector_store._bm25_encoder = False  # its mark for "not available": it would wait for a second model
tools = {
    "add": lambda text: memory.add(text, infer=False, **USER),
    "search": lambda query: memory.search(query, filters=USER),
    "get_all": lambda: memory.get_all(filters=USER, top_k=10_000),
}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        call = request["params"]
        result = tools[call["name"]](**call["arguments"]) if "name" in call else {}
        print(json.dumps({"id": request["id"], "result": result}), flush=True)
memory.vector_store.client.close()
