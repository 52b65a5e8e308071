"""Convert a Hugging Face checkpoint to a quantized GGUF file, without torch."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from numpy.typing import NDArray

from agentkit.errors import ModelError

QUANTIZATIONS = ("Q8_0", "Q4_0")
"""The weight types that the converter writes."""
_MAX_Q8_PARAMETERS = 2_500_000_000  # Larger checkpoints default to Q4_0.
_ROWS_PER_BATCH = 4096  # Bounds the float32 copies that quantization makes.
_GPT4_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)


@dataclass(frozen=True, slots=True)
class _Family:
    architecture: gguf.MODEL_ARCH
    pre_tokenizer: str
    """The name of llama.cpp's rule for splitting text. A wrong name changes the tokens without an error."""
    split_steps: tuple[str, ...]
    """The steps in tokenizer.json that this rule implements."""


# Keyed by `model_type`. Each family's tokens are tested against the `tokenizers` library.
_FAMILIES = {
    "llama": _Family(gguf.MODEL_ARCH.LLAMA, "smollm", ("Digits", "ByteLevel")),
    "smollm3": _Family(gguf.MODEL_ARCH.SMOLLM3, "llama-bpe", (_GPT4_PATTERN, "ByteLevel")),
    "granitemoehybrid": _Family(gguf.MODEL_ARCH.GRANITE, "dbrx", (_GPT4_PATTERN, "ByteLevel")),
}


def find_family(directory: Path, name: str) -> _Family:
    """Raise `ModelError` unless config.json and tokenizer.json describe a supported checkpoint."""
    config = _read_json(directory / "config.json")
    family = _FAMILIES.get(config.get("model_type"))
    is_dense_transformer = not config.get("num_local_experts") and "mamba" not in (
        config.get("layer_types") or ()
    )
    has_plain_rope = config.get("position_embedding_type", "rope") == "rope" and not config.get(
        "rope_scaling"
    )
    if family and is_dense_transformer and has_plain_rope and "rope_theta" in config:
        steps = (_read_json(directory / "tokenizer.json").get("pre_tokenizer") or {}).get("pretokenizers", [])
        if tuple(step.get("pattern", {}).get("Regex", step["type"]) for step in steps) == family.split_steps:
            return family
    raise make_unsupported_error(name)


def make_unsupported_error(name: str) -> ModelError:
    return ModelError(
        f"agentkit converts only SmolLM2, SmolLM3 and dense Granite 4 checkpoints, and {name} is another "
        "kind. Use a GGUF: find one under Quantizations on the model's Hugging Face page and pass "
        "hf:OWNER/REPO:Q4_K_M, or run llama.cpp's convert_hf_to_gguf.py and pass the file's path."
    )


def convert_checkpoint(
    directory: Path,
    target: Path,
    name: str,
    quantization: str | None,
    report_progress: Callable[[int, int], None],
) -> None:
    """Write the checkpoint in `directory` to `target`. `report_progress` gets tensors done and in total."""
    family = find_family(directory, name)
    config = _read_json(directory / "config.json")
    shards = sorted(directory.glob("*.safetensors"))
    is_large = sum(shard.stat().st_size for shard in shards) // 2 > _MAX_Q8_PARAMETERS
    quantization = quantization or ("Q4_0" if is_large else "Q8_0")
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[family.architecture])
    writer.add_name(name)
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quantization}"])
    _add_hyperparameters(writer, config)
    _add_tokenizer(writer, directory, family)

    layer_count = config["num_hidden_layers"]
    names = gguf.get_tensor_name_map(family.architecture, layer_count)
    for count, (source, weights) in enumerate(_read_tensors(shards, config), 1):
        renamed = names.get_name(source, try_suffixes=(".weight",))
        if renamed is None:
            raise make_unsupported_error(name)
        # The embedding table is also the output layer, where 4 bits cost the most accuracy.
        kind = gguf.GGMLQuantizationType[quantization if renamed.startswith("blk.") else "Q8_0"]
        if weights.ndim == 2:
            batches = np.split(weights, range(_ROWS_PER_BATCH, len(weights), _ROWS_PER_BATCH))
            writer.add_tensor(renamed, np.vstack([gguf.quantize(b, kind) for b in batches]), raw_dtype=kind)
        else:
            writer.add_tensor(renamed, weights)
        report_progress(count, max(count, 9 * layer_count + 2))
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()


def _add_hyperparameters(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config.get("shared_intermediate_size") or config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])
    if "logits_scaling" in config:
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _add_tokenizer(writer: gguf.GGUFWriter, directory: Path, family: _Family) -> None:
    tokenizer = _read_json(directory / "tokenizer.json")
    added = tokenizer["added_tokens"]
    types = {
        token["content"]: gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        for token in added
    }
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    tokens = sorted(ids, key=ids.__getitem__)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(family.pre_tokenizer)
    writer.add_token_list(tokens)
    writer.add_token_types([types.get(token, gguf.TokenType.NORMAL) for token in tokens])
    special = gguf.SpecialVocab(directory, load_merges=True)
    special.add_special_token["bos"] = False
    special.add_to_gguf(writer, quiet=True)


def _read_tensors(shards: list[Path], config: dict[str, Any]) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """Yield each tensor in llama.cpp's layout, under its name in a Llama checkpoint."""
    for shard in shards:
        tensors = sorted(safetensors.deserialize(shard.read_bytes()), reverse=True)  # type: ignore[no-untyped-call]
        while tensors:  # Popping frees each tensor once it is converted.
            name, tensor = tensors.pop()
            kind = gguf.GGMLQuantizationType[tensor["dtype"]]
            weights = gguf.dequantize(np.frombuffer(tensor["data"], np.uint8), kind).reshape(tensor["shape"])
            if name.endswith(("q_proj.weight", "k_proj.weight")):
                # llama.cpp rotates adjacent rows of a head; transformers rotates its two halves.
                head_count = config["num_attention_heads" if "q_proj" in name else "num_key_value_heads"]
                halves = weights.reshape(head_count, 2, -1, weights.shape[1])
                yield name, halves.swapaxes(1, 2).reshape(weights.shape)
            elif "shared_mlp.input_linear" in name:
                for part, half in zip(("gate", "up"), np.split(weights, 2), strict=True):
                    yield name.replace("shared_mlp.input_linear", f"mlp.{part}_proj"), half
            else:
                yield name.replace("shared_mlp.output_linear", "mlp.down_proj"), weights


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
