"""From a model's reply to prose, reasoning, valid calls and corrections. No I/O."""

from agentkit.extraction.dialects import DIALECTS, Dialect, Tags
from agentkit.extraction.extractor import Extractor, extract
from agentkit.extraction.reply import Reply

__all__ = ["DIALECTS", "Dialect", "Extractor", "Reply", "Tags", "extract"]
