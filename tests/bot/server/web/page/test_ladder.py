"""The lobby, the lists and a player's page: finding any game, and staying live without moving under the reader."""

import re
from contextlib import closing
from urllib.parse import quote

import pytest

from tests.support.browser import MARKUP, assert_accessible, assert_in_sight, expect, words
from tests.support.commands import ROOT
from tests.support.fetch import api
from tests.support.history import add_matches, random_matches
from tests.support.raw_client import Peer, beat, pair, play_moves, server_config
from zeitnot import serve
from zeitnot.bot.storage.database import open_database
from zeitnot.bot.storage.match_admin import set_removed
from zeitnot.bot.storage.match_schema import MIGRATIONS
from zeitnot.bot.storage.match_voids import set_void

pytestmark = pytest.mark.asyncio(loop_scope="session")


def with_history(path, count):
    """Among three bots, of which the last is called `MARKUP`."""
    matches = random_matches(count, players=3)
    for match in matches:
        match.players[:] = [MARKUP if name == "bot2" else name for name in match.players]
    with closing(open_database(path, MIGRATIONS)) as database:
        add_matches(database, matches)
    return matches


async def next_refresh(page):
    """Brings the next round of polls forward. The page's clock must be installed."""
    await page.clock.run_for(3000)


async def test_filters_are_in_the_address_and_back_keeps_the_place(page, tmp_path):
    matches = with_history(tmp_path / "db", 130)
    rows = page.locator(".match")
    async with serve(port=0, database=tmp_path / "db") as server:
        await page.clock.install()
        await page.goto(f"{server.page}#/games")
        await page.get_by_role("link", name="Older").click()
        await expect(rows.first.locator(".id")).to_have_text("m80")
        await expect(rows.first).to_be_in_viewport()
        await rows.nth(30).focus()
        scroll = await page.evaluate("() => scrollY")
        await page.keyboard.press("Enter")
        await expect(page.locator(".viewer")).to_be_visible()
        await page.go_back()
        await expect(rows.nth(30)).to_be_focused()
        assert await page.evaluate("() => scrollY") == scroll > 0

        await page.get_by_label("Player", exact=True).fill(MARKUP)
        await page.keyboard.press("Tab")
        await page.keyboard.type("bot0\n")
        await page.locator("[name=reason]").select_option("time")
        await page.locator("[name=result]").select_option("loss")
        await page.get_by_label("Since").fill("1970-01-10")
        lost = [each for each in matches[9:] if each.reason == "time" and each.winner is not None]
        lost = [each for each in lost if (each.players[each.winner], each.players[1 - each.winner]) == ("bot0", MARKUP)]
        for _ in range(2):
            await expect(rows.locator(".id")).to_have_text([f"m{each.number}" for each in reversed(lost)])
            await expect(rows.first).to_contain_text(words(f"{MARKUP} lost on time"))
            await expect(rows.first).to_contain_text("1970")
            await expect(page.get_by_label("Opponent", exact=True)).to_have_value("bot0")
            await page.reload()
        await expect(rows.first).to_be_visible()
        await assert_accessible(page)

        await page.get_by_role("link", name="Clear the filters").click()
        await expect(rows.first.locator(".id")).to_have_text("m130")
        await expect(page.locator("[name=reason]")).to_have_value("")
        newest = await beat(*[await Peer.connect(server.url, name) for name in ("ada", "bob")])
        set_void(server.database, ["m130"], None, True)
        await next_refresh(page)
        await expect(page.get_by_role("button", name="Show 1 new")).to_be_visible()
        await expect(rows.first).to_contain_text(re.compile("Void.*m130"))
        await page.get_by_role("button", name="Show 1 new").click()
        await expect(rows.first.locator(".id")).to_have_text(newest)
        await page.close()


@pytest.mark.soak_only
async def test_every_count_of_a_player_leads_to_its_games_and_the_page_follows_the_operator(open_page, tmp_path):
    with_history(tmp_path / "db", 70)
    page = await open_page("phone")
    async with serve(port=0, database=tmp_path / "db") as server:
        await page.clock.install()
        await page.goto(f"{server.page}#/player?name={quote(MARKUP, safe='')}")
        await page.get_by_label("Game", exact=True).select_option("othello")
        await expect(page.locator(".match .facts").first).to_contain_text("Othello")
        await expect(page.locator(".match", has_text="Go 9")).to_have_count(0)
        await expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
        await expect(page.get_by_role("columnheader").filter(has_text=re.compile("^[WDL]$"))).to_have_count(3)
        await assert_in_sight(page, ".figures")
        await assert_accessible(page)
        counts = await page.locator("a.count").evaluate_all("links => links.map((link) => [link.href, link.text])")
        assert len(counts) >= 12
        for address, count in counts:
            await page.goto(address)
            await expect(page.locator(".list .match")).to_have_count(int(count))
            await page.go_back()
            await expect(page.get_by_label("Game", exact=True)).to_have_value("othello")

        games = page.locator(".figures a.count").first
        before, rated = int(await games.inner_text()), {"player": MARKUP, "game": "othello", "rated": "yes"}
        set_void(server.database, [(await api(server.url, "matches", **rated))["matches"][0]["id"]], None, True)
        await next_refresh(page)
        await expect(games).to_have_text(str(before - 1))
        rating = re.search(r"\d+", await page.locator(".figures dd").first.inner_text())[0]
        await expect(page.get_by_role("img", name=f"to {rating}")).to_be_visible()
        set_removed(server.database, MARKUP, True)
        await expect(page.locator(".figures dd").first).to_have_text("\N{EN DASH}")
        await expect(page.locator(".presence")).to_have_text("removed by the operator")
        await expect(games).to_have_text(str(before - 1))
        await expect(page.locator("tbody tr")).to_have_count(2)
        await page.close()


async def test_the_lobby_stays_live_and_takes_neither_focus_nor_scroll_and_every_live_game_is_reached(page, server):
    ada, sly = await Peer.connect(server.url, "ada"), await Peer.connect(server.url, MARKUP)
    await beat(sly, ada, "othello"), await beat(sly, ada, "othello"), await beat(ada, sly)
    states = [await pair(ada, sly, time="600") for _ in range(26)]
    await page.clock.install()
    await page.goto(f"{server.page}#/?game=othello")
    await expect(page.locator(".standings tbody tr").first).to_contain_text(MARKUP)
    await assert_accessible(page)
    tiles, chooser = page.locator(".tiles"), page.get_by_label("Game", exact=True)
    await tiles.evaluate("(tiles) => (tiles.scrollLeft = 300)")
    before = await page.locator(".tile").evaluate_all("(tiles) => tiles.map((tile) => tile.dataset.key)")
    await chooser.focus()
    for _ in range(3):
        await beat(ada, sly, "othello")
    await ada.send("resign", match=states[-3]["match"])
    await next_refresh(page)
    await expect(page.locator(".standings tbody tr").first).to_contain_text("ada")
    await expect(page.locator(".match").first).to_have_attribute("data-key", states[-3]["match"])
    await expect(chooser).to_be_focused()
    assert await tiles.evaluate("(tiles) => tiles.scrollLeft") == 300
    after = await page.locator(".tile").evaluate_all("(tiles) => tiles.map((tile) => tile.dataset.key)")
    assert [place for place in range(10) if after[place] != before[place]] == [2]

    await page.get_by_role("link", name="See all 25 games").click()
    await page.get_by_role("link", name="Older").click()
    await expect(page.locator(".tile")).to_have_count(1)
    await expect(page.locator(".tile")).to_have_attribute("data-key", states[0]["match"])
    await assert_accessible(page)


async def test_a_spectator_sees_the_moves_and_what_the_operator_does(page, server):
    ada, sly = await Peer.connect(server.url, "ada"), await Peer.connect(server.url, MARKUP)
    state = await play_moves(ada, sly, "f5 d6", "othello", "600")
    await page.clock.install()
    await page.goto(f"{server.page}#/game?id={state['match']}")
    await expect(page.locator(".stone")).to_have_count(6)
    await ada.move(state, "c3")
    await expect(page.get_by_role("status")).to_have_text(words(f"{MARKUP} to move"))
    clock = page.locator(".clock.running")
    await expect(clock).not_to_have_text(await clock.inner_text())
    await expect(page.locator(".cell")).to_have_count(0)
    set_void(server.database, [], "ada", True)
    await expect(page.locator(".notes")).to_contain_text("Void")
    set_removed(server.database, MARKUP, True)
    await expect(page.get_by_role("status")).to_have_text(f"Aborted, with no result: {MARKUP} was removed")


async def test_an_invitation_the_command_to_join_and_a_server_that_is_away(open_page, tmp_path):
    key, page = "sé+same&100%", await open_page(permissions=["clipboard-read", "clipboard-write"])
    page.allowed += ["ERR_CONNECTION", "ERR_EMPTY", "503", "WebSocket"]
    lines = "pair_seconds = 0", f"games = '''{ROOT}/examples/hex.py:size=3'''", "clocks = '600+2'"
    options = {"config": server_config(tmp_path, *lines), "access_key": key, "database": tmp_path / "db"}
    async with serve(**options) as closed:
        await page.goto(closed.page)
        await page.get_by_label("Access key").fill("guess")
        await page.keyboard.press("Enter")
        await expect(page.locator(".problem")).to_be_visible()
        await assert_accessible(page)
        for given in (key, "an-old-one"):
            await page.goto(f"{closed.page}#/?key={given}")
            await expect(page).to_have_url(f"{closed.page}#/?")
        await page.reload()
        await page.get_by_role("button", name="Copy").click()
        await expect(page.get_by_role("button", name="Copied")).to_be_visible()
        copied = await page.evaluate("() => navigator.clipboard.readText()")
        assert copied.startswith(f"ZEITNOT_ACCESS_KEY=KEY zeitnot play {closed.url} --game hex.py:size=3 --time 600+2")
        await page.add_init_script("Object.defineProperty(navigator, 'userAgent', {value: 'Windows NT 10.0'})")
        await page.reload()
        settings = ["$env:ZEITNOT_ACCESS_KEY = 'KEY'; zeitnot play", 'set "ZEITNOT_ACCESS_KEY=KEY" && zeitnot play']
        await expect(page.locator(".command code")).to_contain_text(settings)

        ada, bob = [await Peer.connect(closed.url, name, key=key) for name in ("ada", "bob")]
        state = await play_moves(ada, bob, "b2", "hex", "600+2")
        await page.goto(f"{closed.page}#/game?id={state['match']}")
        await expect(page.locator(".moves button")).to_have_count(1)
    await expect(page.get_by_text("Disconnected")).to_be_visible()
    async with serve(**options, port=closed.port) as closed:
        bob = await Peer.connect(closed.url, "bob", key=key)
        await bob.move(await bob.receive("state"), "a1")
        await expect(page.locator(".moves button")).to_have_count(2)
        await expect(page.get_by_text("Disconnected")).to_be_hidden()
        await page.close()
