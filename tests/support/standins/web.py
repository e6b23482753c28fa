"""HTTP for the stand-ins, with injected failures and a tally of how the bot kept to the limits."""

import re
from collections import deque

from aiohttp import web

from tests.support.standins.base import StandIn, now

PAGE = "<html><body><h1>{}</h1></body></html>"


def ok():
    return web.json_response({"ok": True})


def refusal(text, status=400, **more):
    return web.json_response({"error": text, **more}, status=status)


def purpose_of(path):
    if path.endswith("/chat"):
        return "chat"
    if path.endswith("/online") or re.fullmatch(r"/api/challenge/[^/]+(/cancel)?", path):
        return "matchmaking"
    return "answer" if "challenge" in path else "play"


class WebStandIn(StandIn):
    scheme = "http"

    def __init__(self, **options):
        super().__init__(**options)
        self.requests = deque(maxlen=10_000)  # the moment, the method and the path
        self.busiest_minute = 0  # in requests, moves aside
        self.hasty_requests = []  # that could have waited, and came during the wait that a 429 asked for
        self._minute = deque()
        self._keep_away = {}  # from when until when, by purpose

    async def listen(self, stack):
        @web.middleware
        async def gateway(request, handler):
            failure = self._fail(request)  # before aiohttp 3.12, every response is false
            return await handler(request) if failure is None else failure

        app = web.Application(middlewares=[gateway])
        app.add_routes(self.routes())
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return runner.addresses[0][1]

    def paths(self, ending=""):
        return [path for _, _, path in self.requests if path.endswith(ending)]

    def _fail(self, request):
        self.requests.append((now(), request.method, request.path))
        if "/move/" not in request.path:
            self._minute.append(now())
            while self._minute[0] < now() - 60:
                self._minute.popleft()
            self.busiest_minute = max(self.busiest_minute, len(self._minute))
        purpose = purpose_of(request.path)
        start, end = self._keep_away.get(purpose, (0, 0))
        if start < now() < end:
            self.hasty_requests.append(request.path)
        if failure := self.next_failure():
            status, wait = failure
            if status == 429 and not request.headers.get("Upgrade"):
                held = [purpose] if purpose in ("chat", "matchmaking") else ["chat", "matchmaking", "answer"]
                self._keep_away |= dict.fromkeys(held, (now() + self.wire.lag + 0.1, now() + (wait or 60)))
            headers = {"Retry-After": str(wait)} if wait else {}
            return web.Response(status=status, text=PAGE.format(status), content_type="text/html", headers=headers)
        return None
