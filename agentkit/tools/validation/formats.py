"""The values of `format` that are enforced.

The parsers in the standard library accept more than the RFCs do, so the syntax is matched first.
"""

import datetime
import ipaddress
import re
from collections.abc import Callable

_HOUR_MINUTE = "(?:[01][0-9]|2[0-3]):[0-5][0-9]"
_SECONDS = r":[0-5][0-9](?:\.[0-9]+)?"
# RFC 3339, or a local time, which is what people mean when they name no time zone.
_TIME = re.compile(f"{_HOUR_MINUTE}(?:{_SECONDS}(?:[Zz]|[+-]{_HOUR_MINUTE})?)?")
_DATE = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")
_UUID = re.compile("[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
# The Mailbox rule of RFC 5321.
_ATOM = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]++"
_LOCAL_PART = re.compile(rf'{_ATOM}(?:\.{_ATOM})*+|"(?:[ !#-\[\]-~]|\\[ -~])*+"')
_LABEL = "(?!-)[A-Za-z0-9-]++(?<!-)"
_DOMAIN = re.compile(rf"{_LABEL}(?:\.{_LABEL})*+")


def _can_parse(parse: Callable[[str], object], text: str) -> bool:
    try:
        parse(text)
    except ValueError:
        return False
    return True


def _is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text)) and _can_parse(datetime.date.fromisoformat, text)


def _is_date_time(text: str) -> bool:
    return _is_date(text[:10]) and text[10:11] in ("T", "t", " ") and bool(_TIME.fullmatch(text, 11))


def _is_ipv4(text: str) -> bool:
    return _can_parse(ipaddress.IPv4Address, text)


def _is_ipv6(text: str) -> bool:
    return "%" not in text and _can_parse(ipaddress.IPv6Address, text)


def _is_email(text: str) -> bool:
    local_part, _, domain = text.rpartition("@")
    if not _LOCAL_PART.fullmatch(local_part):
        return False
    if domain.startswith("[") and domain.endswith("]"):
        return _is_ipv6(domain[6:-1]) if domain[1:6].lower() == "ipv6:" else _is_ipv4(domain[1:-1])
    return bool(_DOMAIN.fullmatch(domain))


FORMAT_CHECKS: dict[str, Callable[[str], object]] = {
    "date": _is_date,
    "time": _TIME.fullmatch,
    "date-time": _is_date_time,
    "email": _is_email,
    "ipv4": _is_ipv4,
    "ipv6": _is_ipv6,
    "uuid": _UUID.fullmatch,
}
