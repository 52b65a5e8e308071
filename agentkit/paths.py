"""Where agentkit keeps its files. `AGENTKIT_HOME` moves all of them. No folder is made here."""

import os
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    """What can be fetched or computed again: converted models and prompt prefixes."""
    return _moved("cache") or platformdirs.user_cache_path("agentkit", appauthor=False)


def data_dir() -> Path:
    """What would be missed: the record of runs."""
    return _moved("data") or platformdirs.user_data_path("agentkit", appauthor=False)


def config_dir() -> Path:
    """What the user chose: profiles."""
    return _moved("config") or platformdirs.user_config_path("agentkit", appauthor=False)


def _moved(name: str) -> Path | None:
    home = os.environ.get("AGENTKIT_HOME")
    return Path(home).expanduser().absolute() / name if home else None
