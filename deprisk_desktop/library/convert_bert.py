"""Turn a BERT checkpoint and our adapter into a GGUF, with numpy alone."""

from pathlib import Path

import gguf
import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

from deprisk_desktop.library.catalogue import EncoderEntry


def convert_encoder(checkpoint: Path, entry: EncoderEntry, weight_type: str, out: Path) -> None:
    """Write the layers that the entry keeps, with its adapter merged in and the matrices in that type."""
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, entry.layers)
    changes = {name: value.astype(np.float32) for name, value in load_file(entry.adapter).items()}
    writer = gguf.GGUFWriter(out, "bert")
    with safe_open(checkpoint / "model.safetensors", "numpy") as source:
        for name in source.keys():  # noqa: SIM118 (not a dict)
            # Later layers, the pooler and the position ids have no name in the map.
            if gguf_name := names.get_name(name, try_suffixes=(".weight", ".bias")):
                tensor = _adapted(source.get_tensor(name), name, changes)
                kind = gguf.GGMLQuantizationType[_tensor_type(gguf_name, tensor.ndim, weight_type)]
                writer.add_tensor(gguf_name, gguf.quantize(tensor, kind), raw_dtype=kind)
        positions, width = source.get_slice("embeddings.position_embeddings.weight").get_shape()
        (hidden,) = source.get_slice("encoder.layer.0.intermediate.dense.bias").get_shape()
    describe_bert(writer, checkpoint, entry.layers, entry.heads, (positions, width, hidden))
    write_gguf(writer)


def describe_bert(writer: gguf.GGUFWriter, checkpoint: Path, layers: int, heads: int, sizes: tuple[int, ...]) -> None:
    positions, width, hidden = sizes
    writer.add_block_count(layers)
    writer.add_head_count(heads)
    writer.add_context_length(positions)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(hidden)
    writer.add_layer_norm_eps(1e-12)
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    _add_vocabulary(writer, (checkpoint / "vocab.txt").read_text("utf-8").removesuffix("\n").split("\n"))


def write_gguf(writer: gguf.GGUFWriter) -> None:
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()


def _adapted(tensor: np.ndarray, name: str, changes: dict[str, np.ndarray]) -> np.ndarray:
    """A matrix gains a low-rank product; a bias or a norm gains a plain difference."""
    if f"{name}.up" in changes:
        return tensor + changes[f"{name}.up"] @ changes[f"{name}.down"]
    return tensor + changes.get(name, 0)


def _tensor_type(name: str, dimensions: int, weight_type: str) -> str:
    if name == "token_embd.weight":
        return "F16"  # only looked up, so a coarser type would buy no speed
    return weight_type if dimensions == 2 and name.startswith("blk.") else "F32"


def _add_vocabulary(writer: gguf.GGUFWriter, tokens: list[str]) -> None:
    special = {"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"}
    writer.add_tokenizer_model("bert")
    writer.add_tokenizer_pre("default")
    # WordPiece marks a word's continuation; llama.cpp marks its start.
    writer.add_token_list([t if t in special else t[2:] if t.startswith("##") else f"▁{t}" for t in tokens])
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    writer.add_token_type_count(2)
    writer.add_pad_token_id(tokens.index("[PAD]"))
    writer.add_unk_token_id(tokens.index("[UNK]"))
    writer.add_bos_token_id(tokens.index("[CLS]"))
    writer.add_sep_token_id(tokens.index("[SEP]"))
    writer.add_mask_token_id(tokens.index("[MASK]"))
