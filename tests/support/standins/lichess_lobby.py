"""The half of the Lichess stand-in that makes games: challenges, rematches, the list of bots, and their limits."""

import asyncio
import json
from collections import Counter, deque

from aiohttp import web

from tests.support.standins.base import now
from tests.support.standins.clocks import DAY
from tests.support.standins.web import WebStandIn, ok, refusal

REMATCH_DELAY = 0.1  # between the answer to its acceptance and its start


class Lobby(WebStandIn):
    bot_games_a_day = 100
    challenge_limits = ((25, 60), (200, DAY))  # so many of the bot's own, in so many seconds
    most_listed = 512

    def __init__(self, **options):
        super().__init__(**options)
        self.bots = {}  # those online, by name: "accepts", "declines", "ignores", or "spent" for its daily allowance
        self.ratings = {}  # by name, where it is not 1500
        self.bot_games = deque()  # when each of the last day's began
        self.bot_challenges = deque(maxlen=200)  # when the bot made each
        self.over_allowance = 0  # times that the bot asked for one game or one challenge too many
        self.asked_for = Counter()  # the clocks of the bot's challenges

    def rematch(self, table):
        """The opponent offers one. The bot hears of it as a challenge."""
        terms = table.terms | {"rematch_of": table.id, "outgoing": False}
        return self.challenge(game=table.game, seat=1 - table.seat, opponent=table.opponent, time=table.time, **terms)

    async def _online(self, request):
        """50 a second."""
        names = [self.name, *self.bots][: min(int(request.query.get("nb", 100)), self.most_listed)]
        response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
        await response.prepare(request)
        for first in range(0, len(names), 50):
            await asyncio.sleep(bool(first))
            lines = [json.dumps(self.json.online_bot(name)) + "\n" for name in names[first : first + 50]]
            await response.write("".join(lines).encode())
        return response

    async def _answer(self, request):
        key, answer = request.match_info["id"], request.match_info["answer"]
        table = next((table for table in self.challenges.values() if self.json.challenge_id(table) == key), None)
        if table is None:
            return refusal("Not found", 404)
        if answer != "accept":
            self.withdraw(table, (await request.post()).get("reason", "generic") if answer == "decline" else None)
        elif table.terms.get("bot") and (spent := self._allowance_spent()) is not None:
            return spent
        elif "rematch_of" in table.terms:
            self._set_timer(table, REMATCH_DELAY, self.begin, table)
        else:
            self.begin(table)
        return ok()

    async def _user(self, request):
        return web.json_response(self.json.online_bot(request.match_info["name"]))

    async def _create(self, request):
        """The terms come as a form, or from lichess-bot as JSON."""
        form = await (request.json() if request.content_type == "application/json" else request.post())
        game, variant = self.json.game_of(form.get("variant", "standard")), form.get("variant")
        if mistakes := self.mistakes_in(form) | ({} if game else {"variant": ["Invalid value"]}):
            return refusal(mistakes)
        for most, seconds in self.challenge_limits:
            if len(self.bot_challenges) >= most and self.bot_challenges[-most] > now() - seconds:
                self.over_allowance += 1
                return web.Response(status=429, text="Too many requests. Try again later.")
        self.bot_challenges.append(now())
        name = next((name for name in self.bots if name.lower() == request.match_info["name"].lower()), None)
        if name is None:
            return refusal("No such user")
        if self.bots[name] == "spent":
            return refusal(f"{name} played 100 games today", ratelimit={"key": "bot.vsBot.day", "seconds": 7200})
        if (spent := self._allowance_spent()) is not None:
            return spent
        days = int(form.get("days", 0))
        time = f"{days * DAY}/move" if days else f"{form['clock.limit']}+{form['clock.increment']}"
        self.asked_for[time] += 1
        terms = {"rated": form.get("rated") in ("true", True), "variant": variant, "bot": True, "outgoing": True}
        table = self.challenge(game=game, opponent=name, time=time, **terms)
        if self.bots[name] == "accepts":
            self._set_timer(table, 0.2, self.begin, table)
        elif self.bots[name] == "declines":
            self._set_timer(table, 0.2, self.withdraw, table, "later")
        return web.json_response(self.json.created(table))

    def mistakes_in(self, form):
        """By field."""
        if "days" in form:
            return {} if int(form["days"]) in (1, 2, 3, 5, 7, 10, 14) else {"days": ["Invalid value"]}
        limit, increment = int(form["clock.limit"]), int(form["clock.increment"])
        if limit % 60 and limit not in (15, 30, 45, 90):
            return {"clock.limit": ["Invalid value"]}
        return {"global": ["Invalid speed"]} if limit + 40 * increment < 30 else {}  # no UltraBullet for bots

    def _allowance_spent(self):
        while self.bot_games and self.bot_games[0] < now() - DAY:
            self.bot_games.popleft()
        if len(self.bot_games) < self.bot_games_a_day:
            return None
        self.over_allowance += 1
        limit = {"key": "bot.vsBot.day", "seconds": int(self.bot_games[0] + DAY - now()) + 1}
        return refusal("You played 100 games against other bots today", 429, ratelimit=limit)
