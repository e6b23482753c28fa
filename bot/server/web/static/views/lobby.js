// The lobby: live games, the standings, who is online, and how to join.

import { h } from "../dom.js";
import { kept } from "../kept.js";
import { socketAddress } from "../link.js";
import { matchRow } from "../lists/rows.js";
import { ownMatches, steadyTiles } from "../lists/tiles.js";
import { get, poll } from "../net.js";
import {
  card,
  command,
  empty,
  gameChooser,
  pager,
  playerLink,
  resetChooser,
  resultColumns,
  table,
  to,
} from "../parts.js";
import { refresh } from "../refresh.js";
import { controlText, count, gameTitle, isOnWindows, quoted, shortWord } from "../words.js";

const POLL_MS = 2000;
const LIVE_SHOWN = 10;
const USUAL = { game: "othello", time: "10+0.1" }; // what `zeitnot play` seeks

function liveCard(tiles, total) {
  const all =
    total > 0 && h("a", { href: to("live") }, h("i.pulse"), `See ${total > 1 ? "all " : ""}${count(total, "game")}`);
  const invitation = empty("No game is on. ", h("a", { href: to("play") }, "Play one"), ", or connect a bot.");
  return card("Live", all, tiles.length ? h("div.tiles", null, tiles) : invitation);
}

function standingsCard({ game, games, standings, next }, offset) {
  const rating = (row) => [
    h("b", null, Math.round(row.rating)),
    h("span.muted.wide", null, ` ±${Math.round(2 * row.deviation)}`),
  ];
  const columns = [
    ["#", "number rank", (row) => row.rank],
    ["Player", "grow", (row) => playerLink(row.name, game)],
    ["Rating", "number", rating],
    ...resultColumns((row) => ({ player: row.name, game })),
  ];
  return card(
    "Standings",
    gameChooser(games, game, (chosen) => to("", { game: chosen })),
    standings.length ? table(columns, standings) : empty("Ratings appear after the first game between two bots."),
    pager(offset && to("", { game }), next && to("", { game, offset: next }), ["Top", "Further down"]),
  );
}

function onlineCard({ players, total }) {
  const row = ({ name, matches, seeks, playing }) => {
    const terms = seeks[0] ?? playing[0];
    const seeking = seeks.length && `Seeks ${gameTitle(terms.game)}, ${controlText(terms.time)}`;
    const challenge = { href: to("play", { opponent: name, ...terms }), "aria-label": `Play ${name}` };
    return h(
      "div.person",
      { "data-key": name },
      h("i.dot"),
      h("div.about", null, playerLink(name), h("span.muted", null, seeking || (matches ? "Playing" : "Idle"))),
      terms && h("a.button", challenge, "Play"),
    );
  };
  const rest = total > players.length && empty(`and ${total - players.length} more`);
  const rows = total ? h("div.rows.capped", null, players.map(row), rest) : empty("Nobody is connected.");
  return card("Online", h("span.muted", null, total), rows);
}

/** The command for the game whose standings are shown, on the clock that its bots play, so that they will meet. */
function joinCard(server, shownGame, players, finished) {
  const sought = players.flatMap(({ seeks, playing }) => [...seeks, ...playing]);
  const played = [...sought, ...finished.filter(({ rated }) => rated)];
  const usual = server.games.includes(USUAL.game) ? USUAL.game : server.games[0];
  const game = shownGame ?? played[0]?.game ?? usual;
  const times = played.filter((terms) => terms.game === game).map(({ time }) => time);
  const votes = (time) => times.filter((each) => each === time).length;
  const offered = times.filter((time) => !server.clocks.length || server.clocks.includes(time));
  const time = offered.sort((one, other) => votes(other) - votes(one))[0] ?? server.clocks[0] ?? USUAL.time;
  const words = [
    "zeitnot",
    "play",
    socketAddress().replace(/\/$/, ""),
    "--game",
    shortWord(server.words[game] ?? game),
  ];
  words.push("--time", time, "--agent", "mine.py", "--name", "NAME");
  const terms = h("span.muted", null, `${gameTitle(game)}, ${controlText(time)}`);
  return card("Connect a bot", terms, ...withAccessKey(words.map(quoted).join(" ")));
}

/** The command, after the setting of the key if the server has one. Windows' two shells each have their own way. */
function withAccessKey(line) {
  if (!kept.get("key")) return [command(line)];
  if (!isOnWindows()) return [command(`ZEITNOT_ACCESS_KEY=KEY ${line}`)];
  return [
    h("p.muted", null, "In PowerShell:"),
    command(`$env:ZEITNOT_ACCESS_KEY = 'KEY'; ${line}`),
    h("p.muted", null, "In Command Prompt:"),
    command(`set "ZEITNOT_ACCESS_KEY=KEY" && ${line}`),
  ];
}

export async function lobby({ server, follow }) {
  const [live, standings, join, online, recent] = ["div.across", "div.standings", "div", "div", "div"].map((spec) =>
    h(spec),
  );
  const tilesOf = steadyTiles();
  let finished = [];

  await follow(async ({ fields, signal }) => {
    async function load() {
      const [playing, own, ranked, present, ended] = await Promise.all([
        get("live", { limit: LIVE_SHOWN }, signal),
        ownMatches(signal),
        get("standings", { game: fields.game, offset: fields.offset }, signal),
        get("online", {}, signal),
        get("recent", { limit: 6 }, signal),
      ]);
      // While the pointer is on its way to a row, the rows stay where they are.
      const isAimedAt = finished.length && matchMedia("(hover: hover)").matches && recent.matches(":hover");
      const updated = (old) => ended.matches.find(({ id }) => id === old.id) ?? old;
      finished = isAimedAt ? finished.map(updated) : ended.matches;
      const rows = finished.map((match) => matchRow(match, { brief: true }));
      const list = rows.length ? h("div.rows", null, rows) : empty("No finished games yet.");
      refresh(live, liveCard(tilesOf([...own, ...playing.matches]), playing.total));
      refresh(standings, standingsCard(ranked, fields.offset));
      refresh(join, joinCard(server, ranked.game, present.players, ended.matches));
      refresh(online, onlineCard(present));
      refresh(recent, card("Just finished", h("a", { href: to("games") }, "All games"), list));
    }
    await poll(load, POLL_MS, signal);
    resetChooser(standings);
  });
  const columns = [h("div.stack", null, standings, join), h("div.stack", null, online, recent)];
  return h("div.columns", null, h("h1.unseen", null, "Lobby"), live, columns);
}
