"""OpenAI's own Whisper weights in CTranslate2's layout, so that the tests need no PyTorch."""

import json
import shutil
from pathlib import Path

import numpy as np
from ctranslate2.specs import WhisperSpec
from gguf.utility import SafetensorsLocal
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer


def convert(repository, folder):
    def fetch(name):
        return Path(hf_hub_download(repository, name))

    config = json.loads(fetch("config.json").read_bytes())
    generation = json.loads(fetch("generation_config.json").read_bytes())
    sides, sizes = ("encoder", "decoder"), ("layers", "attention_heads")
    spec = WhisperSpec(*(config[f"{side}_{size}"] for side in sides for size in sizes))
    with SafetensorsLocal(fetch("model.safetensors")) as tensors:
        _fill(spec, {name: _array(tensor) for name, tensor in tensors.items()})
    tokenizer = Tokenizer.from_file(shutil.copy(str(fetch("tokenizer.json")), folder))
    spec.register_vocabulary([tokenizer.id_to_token(id) for id in range(config["vocab_size"])])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))


def _array(tensor):
    return np.array(tensor.mmap_bytes()).view(np.float32).reshape(tensor.shape)


def _fill(spec, weights):
    def pair(*names):
        """Several layers' weights and biases, stacked. Whisper's keys have no bias."""
        matrices = [weights[f"{name}.weight"] for name in names]
        zeros = np.zeros(len(matrices[0]), np.float32)
        biases = [weights.get(f"{name}.bias", zeros) for name in names]
        return np.concatenate(matrices), np.concatenate(biases)

    def attention(target, name, *groups):
        target.layer_norm.gamma, target.layer_norm.beta = pair(f"{name}_layer_norm")
        for linear, group in zip(target.linear, (*groups, ["out"]), strict=True):
            linear.weight, linear.bias = pair(*(f"{name}.{part}_proj" for part in group))

    for side, stack in (("model.encoder", spec.encoder), ("model.decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        stack.layer_norm.gamma, stack.layer_norm.beta = pair(f"{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            name, ffn = f"{side}.layers.{number}", layer.ffn
            attention(layer.self_attention, f"{name}.self_attn", "qkv")
            if stack is spec.decoder:
                attention(layer.attention, f"{name}.encoder_attn", "q", "kv")
            ffn.layer_norm.gamma, ffn.layer_norm.beta = pair(f"{name}.final_layer_norm")
            ffn.linear_0.weight, ffn.linear_0.bias = pair(f"{name}.fc1")
            ffn.linear_1.weight, ffn.linear_1.bias = pair(f"{name}.fc2")
    spec.encoder.conv1.weight, spec.encoder.conv1.bias = pair("model.encoder.conv1")
    spec.encoder.conv2.weight, spec.encoder.conv2.bias = pair("model.encoder.conv2")
    spec.decoder.embeddings.weight = weights["model.decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = spec.decoder.embeddings.weight
