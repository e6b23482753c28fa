"""Hosts and certificates."""

import asyncio
import contextlib
import ipaddress
import socket
import ssl
from pathlib import Path

import certifi


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def tls_context(tls_ca: Path | None) -> ssl.SSLContext:
    """It trusts that certificate, or else the system's. Where Python finds none of those, it trusts certifi's."""
    try:
        context = ssl.create_default_context(cafile=tls_ca)
    except OSError as error:
        raise ValueError(f"cannot read the certificate {tls_ca}: {error}") from None
    # python.org's build for macOS has none until its user installs them. A folder of them is read only on demand.
    folder = ssl.get_default_verify_paths().capath
    if tls_ca is None and not context.cert_store_stats()["x509"] and not (folder and any(Path(folder).glob("*"))):
        context.load_verify_locations(certifi.where())
    return context


def send_at_once(transport: asyncio.BaseTransport) -> None:
    """Let no message wait until the last one is acknowledged, which can take 0.2 s (Nagle's algorithm).

    asyncio sees to that itself, except on Windows for a socket that was accepted, or connected by a host's name.
    """
    with contextlib.suppress(OSError):  # the peer has hung up already
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
