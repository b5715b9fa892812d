"""A T5 model's safetensors as an int8 model of CTranslate2, without torch.

It runs as a process of its own, so that the gigabytes that it needs go back to the system:
    python -m retrieval.providers.t5_conversion CONFIG TOKENIZER WEIGHTS FOLDER
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import Activation, TransformerSpec
from safetensors import SafetensorError
from safetensors.numpy import load_file
from tokenizers import Tokenizer


def convert(config_file: Path, tokenizer_file: Path, weights_file: Path, folder: Path) -> None:
    config, weights = json.loads(config_file.read_bytes()), load_file(weights_file)
    layers = config["num_layers"], config["num_decoder_layers"]
    spec = TransformerSpec.from_config(
        layers,
        config["num_heads"],
        activation=Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )
    spec.decoder.projection.weight = weights["lm_head.weight"]
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = weights["shared.weight"]
    for side in ("encoder", "decoder"):
        _fill(getattr(spec, side), side, weights, config["relative_attention_max_distance"])
    tokenizer = Tokenizer.from_file(str(tokenizer_file))
    pieces = [tokenizer.id_to_token(id_) or f"<unused_{id_}>" for id_ in range(config["vocab_size"])]
    spec.register_source_vocabulary(pieces)
    spec.register_target_vocabulary(pieces)
    spec.config.bos_token = spec.config.decoder_start_token = pieces[config["decoder_start_token_id"]]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    shutil.copyfile(tokenizer_file, folder / "tokenizer.json")


def _fill(stack: Any, side: str, weights: dict[str, Any], farthest: int) -> None:
    def take(part: str, *names: str) -> Any:
        return np.concatenate([weights.pop(f"{side}.{part}.{name}.weight") for name in names])

    stack.scale_embeddings = False
    stack.layer_norm.gamma = weights[f"{side}.final_layer_norm.weight"]
    # Every layer shares the first one's.
    positions = take("block.0.layer.0.SelfAttention", "relative_attention_bias")
    for number, layer in enumerate(stack.layer):
        attentions = [(layer.self_attention, "SelfAttention", ["qkv", "o"])]
        attentions += [(layer.attention, "EncDecAttention", ["q", "kv", "o"])] if side == "decoder" else []
        for place, (attention, name, fused) in enumerate(attentions):
            part = f"block.{number}.layer.{place}"
            attention.queries_scale, attention.layer_norm.gamma = 1.0, take(part, "layer_norm")
            for linear, letters in zip(attention.linear, fused, strict=True):
                linear.weight = take(f"{part}.{name}", *letters)
        layer.self_attention.relative_attention_bias = positions
        layer.self_attention.relative_attention_max_distance = np.int32(farthest)
        part = f"block.{number}.layer.{len(attentions)}"
        layer.ffn.layer_norm.gamma = take(part, "layer_norm")
        for linear, name in (("linear_0", "wi_0"), ("linear_0_noact", "wi_1"), ("linear_1", "wo")):
            getattr(layer.ffn, linear).weight = take(f"{part}.DenseReluDense", name)


if __name__ == "__main__":
    try:
        convert(*map(Path, sys.argv[1:]))
    except KeyError as error:
        sys.exit(f"it has no {error}, so it is not of the Flan-T5 family")
    except (SafetensorError, OSError, ValueError) as error:
        sys.exit(str(error))
