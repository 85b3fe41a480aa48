"""The benchmark's models: one of mT5-small's shape, and any checkpoint in CTranslate2's format."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec  # type: ignore[import-untyped]
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

Array = NDArray[np.float32]

MT5_SMALL: dict[str, Any] = {
    "model_type": "mt5",
    "vocab_size": 250_112,
    "d_model": 512,
    "d_kv": 64,
    "d_ff": 1024,
    "num_heads": 6,
    "num_layers": 8,
    "num_decoder_layers": 8,
    "feed_forward_proj": "gated-gelu",
    "tie_word_embeddings": False,
}
FORCED_TOKENS = 16
# A Unigram tokenizer of mT5's size (250,002 pieces), so that memory and start-up are realistic.
TOKENIZER = "FacebookAI/xlm-roberta-base"
POSITION_BIAS = "block.0.layer.0.SelfAttention.relative_attention_bias"


def shapes() -> Iterator[tuple[str, tuple[int, ...]]]:
    """The name and shape of each of mT5-small's weights."""
    width, wide, heads = (MT5_SMALL[key] for key in ("d_model", "d_ff", "num_heads"))
    inner = heads * MT5_SMALL["d_kv"]
    yield from (
        (name, (MT5_SMALL["vocab_size"], width)) for name in ("shared", "lm_head")
    )
    for side, kinds in (("encoder", ["Self"]), ("decoder", ["Self", "EncDec"])):
        yield f"{side}.{POSITION_BIAS}", (32, heads)
        yield f"{side}.final_layer_norm", (width,)
        for block in range(MT5_SMALL["num_layers"]):
            parts = [
                f"{side}.block.{block}.layer.{part}" for part in range(len(kinds) + 1)
            ]
            yield from ((f"{part}.layer_norm", (width,)) for part in parts)
            for part, kind in zip(parts, kinds, strict=False):
                yield from (
                    (f"{part}.{kind}Attention.{name}", (inner, width)) for name in "qkv"
                )
                yield f"{part}.{kind}Attention.o", (width, inner)
            yield from (
                (f"{parts[-1]}.DenseReluDense.wi_{n}", (wide, width)) for n in (0, 1)
            )
            yield f"{parts[-1]}.DenseReluDense.wo", (width, wide)


def write_mt5_shape(folder: Path) -> None:
    """Writes seeded random weights, with settings that force the length of every output."""
    random = np.random.default_rng(0)

    def draw(name: str, shape: tuple[int, ...]) -> Array:
        if len(shape) == 1:
            return np.ones(shape, np.float32)
        # T5 does not scale attention scores, so its queries start out smaller.
        size = shape[1] * (MT5_SMALL["d_kv"] if name.endswith(".q") else 1)
        spread = 1 if name == "shared" else size**-0.5
        return random.standard_normal(shape, np.float32) * np.float32(spread)

    folder.mkdir(parents=True)
    weights = {f"{name}.weight": draw(name, shape) for name, shape in shapes()}
    save_file(weights, folder / "model.safetensors")
    shutil.copyfile(
        hf_hub_download(TOKENIZER, "tokenizer.json"), folder / "tokenizer.json"
    )
    lengths = {"min_new_tokens": FORCED_TOKENS, "max_new_tokens": FORCED_TOKENS}
    (folder / "generation_config.json").write_text(json.dumps(lengths))
    (folder / "config.json").write_text(json.dumps(MT5_SMALL))


def convert(checkpoint: Path, folder: Path) -> None:
    """Writes a gated, untied T5 as CTranslate2 int8, as its own converter does but without PyTorch.

    A token's name is its number, so that both engines are given the very same tokens.
    """
    config = json.loads((checkpoint / "config.json").read_text())
    stored = load_file(checkpoint / "model.safetensors")

    def weight(*names: str) -> Array:
        return np.concatenate([stored[f"{name}.weight"] for name in names])

    def set_attention(spec: Any, part: str, kind: str, fused: list[str]) -> None:
        spec.queries_scale = 1.0
        spec.layer_norm.gamma = weight(f"{part}.layer_norm")
        for linear, names in zip(spec.linear, fused, strict=True):
            linear.weight = weight(*(f"{part}.{kind}.{name}" for name in names))

    spec = transformer_spec.TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        pre_norm=True,
        activation=common_spec.Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = weight(
        "shared"
    )
    spec.decoder.projection.weight = weight("lm_head")
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.scale_embeddings = False
        stack.layer_norm.gamma = weight(f"{side}.final_layer_norm")
        for block, layer in enumerate(stack.layer):
            part = f"{side}.block.{block}.layer"
            set_attention(
                layer.self_attention, f"{part}.0", "SelfAttention", ["qkv", "o"]
            )
            layer.self_attention.relative_attention_bias = weight(
                f"{side}.{POSITION_BIAS}"
            )
            layer.self_attention.relative_attention_max_distance = np.int32(128)
            if side == "decoder":
                set_attention(
                    layer.attention, f"{part}.1", "EncDecAttention", ["q", "kv", "o"]
                )
            last = f"{part}.{2 if side == 'decoder' else 1}"
            layer.ffn.layer_norm.gamma = weight(f"{last}.layer_norm")
            layer.ffn.linear_0.weight = weight(f"{last}.DenseReluDense.wi_0")
            layer.ffn.linear_0_noact.weight = weight(f"{last}.DenseReluDense.wi_1")
            layer.ffn.linear_1.weight = weight(f"{last}.DenseReluDense.wo")
    tokens = [str(token) for token in range(config["vocab_size"])]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.bos_token = spec.config.decoder_start_token = "0"
    spec.config.eos_token, spec.config.unk_token = "1", "2"
    spec.validate()
    spec.optimize(quantization="int8")
    folder.mkdir(parents=True)
    spec.save(str(folder))
