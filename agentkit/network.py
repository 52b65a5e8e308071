"""Host names and addresses, for the servers and the model back ends."""

import ipaddress
import re

_HOST_HEADER = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?", re.ASCII)


def is_loopback(host: str) -> bool:
    """Return whether `host`, a name or an IP address without brackets or port, is this machine.

    Names are not resolved: DNS rebinding can point any name at a loopback address.
    """
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def parse_host_header(header: str) -> str:
    """Return the lowercase host of a `Host` header without brackets or port, or "" if it is malformed."""
    match = _HOST_HEADER.fullmatch(header.lower())
    return (match[1] or match[2]) if match else ""
