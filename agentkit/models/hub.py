"""Get model files: from the cache if they are there, else from the Hugging Face Hub, once."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from agentkit.errors import ModelError, ModelNotFoundError, UsageError
from agentkit.paths import cache_dir

_FORMAT = "v1"  # In the name of each converted file, so that a changed converter does not meet old ones.
_SPEC = re.compile(r"hf:(\w[\w.-]*/\w[\w.-]*)(?:/(.+\.gguf)|:([\w-]+))?", re.IGNORECASE)
_PREFERRED_QUANTIZATIONS = ("Q4_K_M", "Q8_0", "Q5_K_M", "Q6_K", "Q4_0", "MXFP4", "F16", "BF16")
_AUXILIARY = re.compile(r"mmproj|imatrix", re.IGNORECASE)  # GGUF files that hold no language model.
_METADATA_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")


def fetch(repo: str, filenames: Sequence[str]) -> Path:
    """Return a directory that holds these files of `repo`. Only a download uses the network."""
    # Recording the directory spares later runs the slow import of huggingface_hub.
    pointer = cache_dir() / "models" / f"{repo.replace('/', '--')}.directory"
    with suppress(OSError, ValueError):
        directory = Path(pointer.read_text("utf-8"))
        if directory.is_absolute() and all((directory / name).is_file() for name in filenames):
            return directory
    directory = _download(repo, filenames)
    with suppress(OSError):
        pointer.parent.mkdir(parents=True, exist_ok=True)
        pointer.write_text(str(directory), "utf-8")
    return directory


def find_gguf(spec: str) -> Path:
    """Return the GGUF file for a path, or for `hf:OWNER/REPO` with an optional `:QUANT` or `/FILE.gguf`."""
    if not spec.startswith("hf:"):
        return _find_local_gguf(Path(spec).expanduser().absolute())
    if not (match := _SPEC.fullmatch(spec)):
        raise UsageError(f"Write hf:OWNER/REPO, hf:OWNER/REPO:QUANT or hf:OWNER/REPO/FILE.gguf, not {spec}.")
    repo, filename, quantization = match[1], match[2], match[3] and match[3].upper()
    if not filename:
        target = _get_converted_path(repo.replace("/", "--") + (f".{quantization}" if quantization else ""))
        if target.exists():
            return target
        selection = target.with_suffix(".selected")  # Later runs need no listing, and so no network.
        if not selection.exists():
            filenames = _list_files(repo)
            if not (selected := select_gguf(repo, filenames, quantization)):
                return _convert_repository(repo, filenames, quantization, target)
            selection.parent.mkdir(parents=True, exist_ok=True)
            partial = selection.with_suffix(f".{os.getpid()}.partial")
            partial.write_text(selected, "utf-8")
            partial.replace(selection)
        filename = selection.read_text("utf-8")
    shards = _list_shards(filename)
    return fetch(repo, shards) / shards[0]


def select_gguf(repo: str, filenames: Sequence[str], quantization: str | None) -> str | None:
    """Select a model file among a repository's `filenames`. Return None if it has no GGUF weights."""
    models = sorted(
        name for name in filenames if name.lower().endswith(".gguf") and not _AUXILIARY.search(name)
    )
    for candidate in [quantization] if quantization else _PREFERRED_QUANTIZATIONS:
        pattern = re.compile(rf"(?:^|[-_./]){re.escape(candidate)}[-./]", re.IGNORECASE)
        if matches := [name for name in models if pattern.search(name)]:
            return min(matches, key=len)
    if models and quantization:
        raise ModelNotFoundError(f"{repo} has no {quantization} file. It has: {', '.join(models[:20])}.")
    return models[0] if models else None


def _find_local_gguf(path: Path) -> Path:
    if path.is_file():
        return path
    if not (shards := sorted(path.glob("*.safetensors"))):
        raise ModelNotFoundError(f"There is no GGUF file or safetensors checkpoint at {path}.")
    stamp = repr([(str(shard), shard.stat().st_mtime_ns) for shard in shards])
    target = _get_converted_path(f"{path.name}-{hashlib.sha256(stamp.encode()).hexdigest()[:12]}")
    return target if target.exists() else _convert(path, target, path.name, None)


def _convert_repository(repo: str, filenames: Sequence[str], quantization: str | None, target: Path) -> Path:
    from agentkit.models.convert import QUANTIZATIONS, find_family, make_unsupported_error

    weights = [name for name in filenames if re.fullmatch(r"model(-\d+-of-\d+)?\.safetensors", name)]
    if not weights or not {"config.json", "tokenizer.json"} <= set(filenames):
        raise make_unsupported_error(repo)
    if quantization not in (None, *QUANTIZATIONS):
        raise UsageError(f"{repo} has no GGUF files, and converts to {' or '.join(QUANTIZATIONS)} only.")
    metadata = [name for name in _METADATA_FILES if name in filenames]
    find_family(fetch(repo, metadata), repo)  # Before the weights, which may be gigabytes.
    return _convert(fetch(repo, [*metadata, *weights]), target, repo, quantization)


def _list_shards(filename: str) -> list[str]:
    if not (split := re.fullmatch(r"(.+)-\d{5}-of-(\d{5})\.gguf", filename)):
        return [filename]
    return [f"{split[1]}-{n:05}-of-{split[2]}.gguf" for n in range(1, int(split[2]) + 1)]


def _get_converted_path(name: str) -> Path:
    return cache_dir() / "models" / f"{name}.{_FORMAT}.gguf"


def _list_files(repo: str) -> list[str]:
    from huggingface_hub import model_info

    with _translate_hub_errors(repo, "the list of files"):
        return [sibling.rfilename for sibling in model_info(repo).siblings or ()]


@contextmanager
def _translate_hub_errors(repo: str, name: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except errors.RemoteEntryNotFoundError as error:
        raise ModelNotFoundError(
            f"{repo} has no {name}. Name one of its GGUF files: hf:{repo}/FILE.gguf."
        ) from error
    except errors.RepositoryNotFoundError as error:
        raise ModelNotFoundError(
            f"Hugging Face has no model {repo} that you may read. Check the name, or set HF_TOKEN."
        ) from error
    except Exception as error:  # The library passes on whatever its HTTP client and the disk raise.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelError(
            f"Cannot download {name} of {repo}: {cause} "
            "Check the name, the network and the free disk space, and run again."
        ) from error


def _download(repo: str, filenames: Sequence[str]) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    revision, directory = None, Path()
    for name in filenames:
        cached = try_to_load_from_cache(repo, name, revision=revision)
        with _translate_hub_errors(repo, name):
            path = Path(cached if isinstance(cached, str) else hf_hub_download(repo, name, revision=revision))
        directory = path.parents[name.count("/")]
        revision = directory.name  # All files come from one commit.
    return directory.absolute()


def _convert(directory: Path, target: Path, name: str, quantization: str | None) -> Path:
    from filelock import FileLock
    from rich.console import Console
    from rich.progress import Progress

    from agentkit.models.convert import convert_checkpoint

    partial = target.with_suffix(".partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if target.exists():  # Another first run made it while we waited.
                return target
            try:
                with Progress(console=Console(stderr=True), redirect_stdout=False) as bar:
                    task = bar.add_task("Converting the model (once)", total=None)
                    convert_checkpoint(
                        directory,
                        partial,
                        name,
                        quantization,
                        lambda n, total: bar.update(task, completed=n, total=total),
                    )
                partial.replace(target)
            finally:
                partial.unlink(missing_ok=True)
    except OSError as error:
        raise ModelError(
            f"Cannot write the model to {target.parent}: {error.strerror or error}. "
            "Free some disk space or set AGENTKIT_HOME, and run again."
        ) from error
    return target
