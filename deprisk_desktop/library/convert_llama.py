"""Turn a SmolLM2 checkpoint, which has Llama's architecture, into a GGUF with numpy alone."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType
from gguf.utility import SafetensorsLocal

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.library.convert_bert import write_gguf


def convert_llama(checkpoint: Path, weight_type: str, out: Path, job: Job) -> None:
    config = _read(checkpoint / "config.json")
    layers, heads, kv_heads = (
        config[f"num_{name}"] for name in ("hidden_layers", "attention_heads", "key_value_heads")
    )
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    writer = gguf.GGUFWriter(out, "llama")
    with SafetensorsLocal(checkpoint / "model.safetensors") as source:
        for number, (name, stored) in enumerate(source.items()):
            job.report("Converting the model", number, len(source), "tensors")
            tensor = gguf.dequantize(stored.mmap_bytes(), GGMLQuantizationType[stored.dtype]).reshape(stored.shape)
            if name.endswith(("q_proj.weight", "k_proj.weight")):
                tensor = _interleaved(tensor, config["hidden_size"] // heads)
            # The embeddings also give the logits, where a coarse type costs most.
            kind = GGMLQuantizationType["F32" if tensor.ndim == 1 else "Q8_0" if "embed" in name else weight_type]
            writer.add_tensor(names.get_name(name, (".weight",)) or name, gguf.quantize(tensor, kind), raw_dtype=kind)

    writer.add_block_count(layers)
    writer.add_head_count(heads)
    writer.add_head_count_kv(kv_heads)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_vocabulary(writer, checkpoint)
    write_gguf(writer)


def add_vocabulary(writer: gguf.GGUFWriter, checkpoint: Path) -> None:
    tokeniser, config = _read(checkpoint / "tokenizer.json"), _read(checkpoint / "tokenizer_config.json")
    ids = tokeniser["model"]["vocab"]
    tokens, special = sorted(ids, key=ids.get), {token["content"] for token in tokeniser["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    writer.add_token_merges(tokeniser["model"]["merges"])
    writer.add_bos_token_id(ids[config["bos_token"]])
    writer.add_eos_token_id(ids[config["eos_token"]])
    writer.add_add_bos_token(False)
    writer.add_chat_template(config["chat_template"])


def _interleaved(tensor: np.ndarray, head_width: int) -> np.ndarray:
    """The checkpoint rotates each head's first half against its second; llama.cpp rotates neighbours."""
    return tensor.reshape(-1, 2, head_width // 2, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())
