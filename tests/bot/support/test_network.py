import asyncio
import socket
import ssl
from unittest import mock

import certifi
import pytest

from zeitnot.bot.ladders.sockets import Dialer
from zeitnot.bot.server.listening import listen
from zeitnot.bot.support.network import tls_context


@pytest.mark.parametrize("has_folder", [False, True])
def test_a_python_without_certificates_trusts_the_public_ones(has_folder, monkeypatch, tmp_path):
    monkeypatch.setattr(ssl.SSLContext, "load_default_certs", lambda *_: None)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    if has_folder:
        (tmp_path / "0123abcd.0").touch()
    public = ssl.create_default_context(cafile=certifi.where()).get_ca_certs()
    assert tls_context(None).get_ca_certs() == ([] if has_folder else public)


async def test_neither_end_of_a_connection_holds_a_message_back():
    """These sockets name no protocol, like those of Windows, so asyncio leaves them as they are."""
    accepted = asyncio.Queue()

    async def handler(connection):
        accepted.put_nowait(connection)
        await connection.wait_closed()

    find = asyncio.get_running_loop().getaddrinfo

    async def find_without_protocol(*arguments, **options):
        return [(family, kind, 0, *rest) for family, kind, _, *rest in await find(*arguments, **options)]

    async with listen(handler, "loopback", sock=socket.create_server(("127.0.0.1", 0))) as (_, port):
        with mock.patch.object(asyncio.get_running_loop(), "getaddrinfo", find_without_protocol):
            client = await Dialer(f"ws://localhost:{port}").open()
        async with client:
            for end in (client, await accepted.get()):
                assert end.transport.get_extra_info("socket").getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
