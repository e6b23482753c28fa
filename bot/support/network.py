"""Hosts and certificates."""

import ipaddress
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
