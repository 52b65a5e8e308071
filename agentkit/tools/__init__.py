"""Tools: functions and JSON Schema definitions, and the checking of calls against them."""

from agentkit.tools.definition import Caller, Tool, tool
from agentkit.tools.toolbox import Toolbox

__all__ = ["Caller", "Tool", "Toolbox", "tool"]
