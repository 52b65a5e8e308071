import pytest

from agentkit.network import is_loopback, parse_host_header


@pytest.mark.parametrize("host", ["localhost", "LocalHost", "127.0.0.1", "127.8.0.2", "::1"])
def test_loopback_hosts_are_recognized(host):
    assert is_loopback(host)


@pytest.mark.parametrize("host", ["", "0.0.0.0", "192.0.2.1", "127.0.0.1.example", "localhost.example"])
def test_other_hosts_are_not_loopback(host):
    assert not is_loopback(host)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("LocalHost:8765", "localhost"),
        ("[::1]:80", "::1"),
        ("site.example", "site.example"),
        ("site.example@localhost", ""),
        ("localhost:80/path", ""),
        ("::1", ""),
    ],
)
def test_parse_host_header_returns_the_host(header, expected):
    assert parse_host_header(header) == expected
