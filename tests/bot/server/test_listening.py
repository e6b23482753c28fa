import asyncio
import errno
import gc
import socket

from websockets.asyncio.client import connect

from zeitnot.bot.server.listening import listen


async def test_a_client_that_hangs_up_while_it_is_accepted_does_not_close_the_port(monkeypatch, caplog):
    """Windows' event loop asks for the client's address as the last step of an accept."""

    def hung_up(connection):
        monkeypatch.undo()
        failed.set()
        raise OSError(errno.ENOTCONN, "not connected")

    failed = asyncio.Event()
    async with listen(lambda connection: connection.send("hello"), "here", host="127.0.0.1", port=0) as (
        listener,
        port,
    ):
        if isinstance(listener.get_loop(), asyncio.SelectorEventLoop):
            failed.set()  # it has no such step, and only sees the client go
        else:
            monkeypatch.setattr(socket.socket, "getpeername", hung_up)
        with socket.create_connection(("127.0.0.1", port)):
            await failed.wait()
        async with connect(f"ws://127.0.0.1:{port}", proxy=None) as client:
            assert await client.recv() == "hello"
    gc.collect()
    assert [record.getMessage() for record in caplog.records if record.name == "asyncio"] == []
