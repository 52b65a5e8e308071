"""Look up metadata in a GGUF file. gguf's own reader parses the whole vocabulary, which takes seconds."""

import mmap
import struct
from pathlib import Path
from typing import NamedTuple

_MAX_METADATA_BYTES = 1 << 25
_GENERAL_BYTES = 1 << 18  # Writers put the architecture's keys before the vocabulary.
_RECURRENT_KEYS = (b".ssm.", b".shortconv.", b".wkv.", b".kda.")


class Header(NamedTuple):
    architecture: str = ""
    trained_length: int | None = None
    is_recurrent: bool = False


def read_header(path: str | Path) -> Header:
    """Return the defaults if `path` is missing or is not a GGUF file."""
    if not (value := _read_value(path, "general.architecture", 128)):
        return Header()
    architecture = value[8 : 8 + int.from_bytes(value[:8], "little")]
    with open(path, "rb") as file:
        start = file.read(_GENERAL_BYTES)
    length = start.partition(architecture + b".context_length")[2][4:8]
    is_recurrent = any(architecture + key in start for key in _RECURRENT_KEYS)
    return Header(
        architecture.decode(errors="replace"), int.from_bytes(length, "little") or None, is_recurrent
    )


def read_token_types(path: str | Path, vocabulary_size: int) -> tuple[int, ...]:
    """Return the type of each token, or () unless the file has a vocabulary of that size."""
    layout = struct.Struct(f"<IQ{vocabulary_size}i")  # The element type, the length and the elements.
    value = _read_value(path, "tokenizer.ggml.token_type", layout.size)
    fields = layout.unpack(value) if len(value) == layout.size else (0, 0)
    return fields[2:] if fields[1] == vocabulary_size else ()


def has_chat_template(path: str | Path) -> bool:
    return bool(_read_value(path, "tokenizer.chat_template", 1))


def _read_value(path: str | Path, key: str, size: int) -> bytes:
    """Return the first `size` bytes of a key's value, or b"" if the file or the key is missing."""
    encoded_key = struct.pack("<Q", len(key)) + key.encode()
    try:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            index = data.find(encoded_key, 0, _MAX_METADATA_BYTES) if data[:4] == b"GGUF" else -1
            start = index + len(encoded_key) + 4  # Four bytes of type follow the key.
            return data[start : start + size] if index >= 0 else b""
    except OSError, ValueError:
        return b""
