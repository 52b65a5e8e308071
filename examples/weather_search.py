"""Stream a run whose tool has an optional argument: python examples/weather_search.py [MODEL]

Without an argument, the model is AGENTKIT_MODEL or the embedded one. The reports are sample data.
"""

import sys

from agentkit import Agent, tool
from agentkit.events import CallFinished, RunEnded

REPORTS = [
    ("Paris", "Paris today: 18 degrees and cloudy."),
    ("Paris", "Paris tomorrow: 21 degrees and sunny."),
    ("Tokyo", "Tokyo today: 26 degrees with showers."),
    ("Nairobi", "Nairobi today: 23 degrees and clear."),
]


@tool
def search(query: str, limit: int = 3) -> list[str]:
    """Search weather reports.

    Args:
        query: What to search for, with the name of a city.
        limit: The most reports to return.
    """
    return [report for city, report in REPORTS if city.lower() in query.lower()][:limit]


if __name__ == "__main__":
    agent = Agent(sys.argv[1] if sys.argv[1:] else None, tools=[search])
    for event in agent.stream("What is the weather in Paris?"):
        match event:
            case CallFinished(call):
                print(f"{call.name}({call.arguments}) -> {call.result}")
            case RunEnded(run):
                print(run.answer or f"No answer: {run.stop_reason}")
