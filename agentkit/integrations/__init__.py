"""Models for agent frameworks, in process. Each module needs the extra of its name."""
