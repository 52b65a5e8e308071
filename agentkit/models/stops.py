"""End streamed text at a stop string, for back ends that do not."""

from collections.abc import Iterable


class StopFilter:
    """Pass text on, buffering only what may be the start of a stop string."""

    def __init__(self, stops: Iterable[str]) -> None:
        self._stops = [stop for stop in stops if stop]
        self._buffer = ""
        self.matched: str | None = None

    def feed(self, chunk: str) -> str:
        if self.matched is not None:
            return ""
        text, self._buffer = self._buffer + chunk, ""
        if matches := [
            (index + len(stop), index, stop) for stop in self._stops if (index := text.find(stop)) >= 0
        ]:
            _, index, self.matched = min(matches)  # The one that ends first, whatever the chunking.
            return text[:index]
        for index in range(max(0, len(text) - max(map(len, self._stops), default=0) + 1), len(text)):
            if any(stop.startswith(text[index:]) for stop in self._stops):
                text, self._buffer = text[:index], text[index:]
                break
        return text

    def close(self) -> str:
        text, self._buffer = self._buffer, ""
        return text
