"""Tiny GGUF language models with random weights and a vocabulary of bytes, in real architectures."""

import gguf
import numpy as np

from deprisk_desktop.library.convert_bert import write_gguf

WIDTH, HEAD, HIDDEN, PER_LAYER, WINDOW = 64, 32, 96, 8, 24
CONTROL = ["<bos>", "<|open|>", "<|close|>"]
USER_DEFINED = ["<think>", "</think>"]
TEMPLATE = (
    "{% for m in messages %}<|open|>{{ m.role }}\n{{ m.content }}<|close|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|open|>assistant\n"
    "{% if enable_thinking is false %}<think></think>{% endif %}{% endif %}"
)


def write_model(path, architecture="llama", template=TEMPLATE, context=4096, seed=0):
    rng, writer = np.random.default_rng(seed), gguf.GGUFWriter(path, architecture)
    gemma = architecture.startswith("gemma")
    layers = 6 if gemma else 2  # Gemma 3 has five layers with a sliding window to each one without
    words = _add_vocabulary(writer, pieces=gemma)
    tensors = {"token_embd": (words, WIDTH), "token_embd_norm" if architecture == "lfm2" else "output_norm": (WIDTH,)}
    for layer in range(layers):
        tensors |= {f"blk.{layer}.{name}": shape for name, shape in _block(architecture, layer).items()}
    if gemma:
        writer.add_sliding_window(WINDOW)
    if architecture == "gemma4":
        tensors |= {"per_layer_token_embd": (words, PER_LAYER * layers), "per_layer_proj_norm": (PER_LAYER,)}
        tensors |= {"per_layer_model_proj": (PER_LAYER * layers, WIDTH), "rope_freqs": (HEAD // 2,)}
        writer.add_sliding_window_pattern([True, False] * 3)
        writer.add_shared_kv_layers(2)
        writer.add_embedding_length_per_layer_input(PER_LAYER)
        writer.add_key_length_swa(HEAD)
        writer.add_value_length_swa(HEAD)
    if architecture == "lfm2":
        writer.add_shortconv_l_cache(3)
    for name, shape in tensors.items():
        # Gemma 4 leaves the scaling of attention to these norms.
        scale = 0.5 if architecture == "gemma4" and name.endswith(("q_norm", "k_norm")) else 1
        weights = np.full(shape, scale) if len(shape) == 1 else rng.normal(0, 1.5 * shape[1] ** -0.5, shape)
        writer.add_tensor(f"{name}.weight", weights.astype(np.float32))
    writer.add_block_count(layers)
    writer.add_context_length(context)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(HIDDEN)
    writer.add_head_count(WIDTH // HEAD)
    writer.add_head_count_kv([0, 1] if architecture == "lfm2" else 1)
    writer.add_layer_norm_rms_eps(1e-6)
    if template:
        writer.add_chat_template(template)
    write_gguf(writer)
    return path


def _block(architecture, layer):
    vector, square = (WIDTH,), (WIDTH, WIDTH)
    shapes = {"attn_norm": vector, "ffn_norm": vector}
    shapes |= {"ffn_gate": (HIDDEN, WIDTH), "ffn_up": (HIDDEN, WIDTH), "ffn_down": (WIDTH, HIDDEN)}
    if architecture == "lfm2" and layer == 0:  # a hybrid: this layer is recurrent
        return shapes | {
            "shortconv.conv": (WIDTH, 3),
            "shortconv.in_proj": (3 * WIDTH, WIDTH),
            "shortconv.out_proj": square,
        }
    shapes |= {"attn_q": square, "attn_k": (HEAD, WIDTH), "attn_v": (HEAD, WIDTH), "attn_output": square}
    if architecture != "llama":
        shapes |= {"attn_q_norm": (HEAD,), "attn_k_norm": (HEAD,)}
    if architecture.startswith("gemma"):
        shapes |= {"post_attention_norm": vector, "post_ffw_norm": vector}
    if architecture == "gemma4":
        shapes |= {"inp_gate": (PER_LAYER, WIDTH), "proj": (WIDTH, PER_LAYER), "post_norm": vector}
    return shapes


def _add_vocabulary(writer, pieces):
    """SentencePiece's kind, or byte-pair encoding's. Returns its size."""
    kind = gguf.TokenType
    if pieces:
        tokens, types = [*(f"<0x{byte:02X}>" for byte in range(256)), "▁"], [*[kind.BYTE] * 256, kind.NORMAL]
    else:
        plain = [*range(33, 127), *range(161, 173), *range(174, 256)]
        tokens, types = [*map(chr, plain), *map(chr, range(256, 512 - len(plain))), "th"], [kind.NORMAL] * 257
        writer.add_token_merges(["t h"])
    writer.add_tokenizer_model("llama" if pieces else "gpt2")
    writer.add_tokenizer_pre("default" if pieces else "qwen2")
    writer.add_token_list(tokens := tokens + CONTROL + USER_DEFINED)
    writer.add_token_types(types + [kind.CONTROL] * len(CONTROL) + [kind.USER_DEFINED] * len(USER_DEFINED))
    writer.add_bos_token_id(tokens.index("<bos>"))
    writer.add_eos_token_id(tokens.index("<|close|>"))
    writer.add_add_bos_token(pieces)
    return len(tokens)
