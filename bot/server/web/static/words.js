// How games, clocks, results and moments are put for people.

const TITLES = new Map(
  Object.entries({
    tictactoe: "Tic-tac-toe",
    connect4: "Connect Four",
    othello: "Othello",
    checkers: "Checkers",
    chess: "Chess",
    go: "Go",
    leduc: "Leduc hold’em",
  }),
);
const USUAL = ["draws=on", "komi=7.5", "handicap=0", "ko=positional", "suicide=off", "dead=captured", "passes=2"];
const FORFEITS = {
  time: "lost on time",
  resign: "resigned",
  illegal: "made an illegal move",
  error: "raised an error",
  flood: "printed too much",
  crash: "crashed",
  memory: "ran out of memory",
  late: "gave no answer",
  broken: "could not be loaded",
};

export const gameName = (game) => game.split(game.startsWith("openspiel:") ? "," : ":")[0];

/** The value of one of a game's options, as text. */
export const optionOf = (game, name) => new RegExp(`[:,]${name}=([^,]*)`).exec(game)?.[1];

function unusualOptions(game) {
  const name = gameName(game);
  const options = game.slice(name.length + 1).split(",");
  return options.filter((option) => option && !(TITLES.has(name) && USUAL.includes(option)));
}

/** A GAME word without the options that a built-in game has by default. */
export function shortWord(word) {
  return TITLES.has(gameName(word)) ? `${gameName(word)}:${unusualOptions(word)}`.replace(/:$/, "") : word;
}

/** `go:size=9,komi=7.5,...` is "Go 9×9". Options are shown where they are not the usual ones. */
export function gameTitle(game) {
  const [name, shown] = [gameName(game), unusualOptions(game)];
  if (name === "chess" && shown.join() === "chess960=on") return "Chess960";
  const details = shown.map((option) => option.replace(/^size=(\d+)$/, "$1×$1")).join(", ");
  const plain = name.replace("openspiel:", "").replaceAll("_", " ");
  return `${TITLES.get(name) ?? plain.charAt(0).toUpperCase() + plain.slice(1)} ${details}`.trim();
}

export function clockText(ms) {
  const seconds = Math.max(0, ms) / 1000;
  if (seconds < 10) return `0:0${(Math.floor(seconds * 10) / 10).toFixed(1)}`;
  const two = (value) => String(Math.floor(value)).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`}:${two(seconds % 60)}`;
}

/** A TIME word is in seconds, which players of blitz would take for minutes. */
export function controlText(time) {
  const span = (seconds) => (seconds >= 60 && seconds % 60 === 0 ? `${seconds / 60}\u00a0min` : `${seconds}\u00a0s`);
  let parts;
  if (!time) return "no clock";
  if ((parts = /^([\d.]+)\/move$/.exec(time))) return `${span(parts[1])} a move`;
  if ((parts = /^(\d+)\/([\d.]+)$/.exec(time))) return `${parts[1]} moves in ${span(parts[2])}`;
  if ((parts = /^([\d.]+)\+(\d+)x([\d.]+)$/.exec(time))) return `${span(parts[1])} + ${parts[2]} × ${span(parts[3])}`;
  if ((parts = /^([\d.]+)\+(\d+)\/([\d.]+)$/.exec(time))) return `${span(parts[1])} + ${parts[2]} in ${span(parts[3])}`;
  return time.split("+").map(span).join(" + ");
}

/** A name within a sentence, where a right-to-left one must not reorder the rest. */
export const isolated = (name) => `\u2068${name}\u2069`;

/** How the rules ended a game that has a winner. `picture` is its last, if that is at hand. */
function byTheRules({ game, payoff, players, winner }, { ending, count: area } = {}) {
  if (gameName(game) === "leduc") {
    const how = { "a fold": `: ${isolated(players[1 - winner])} folded`, "a showdown": " at the showdown" }[ending];
    return `${payoff ? ` ${count(Math.abs(payoff), "chip")}` : ""}${how ?? ""}`;
  }
  if (area) return ` by ${count(Math.abs(areaOf(area, 0) - areaOf(area, 1)), "point")}`;
  const stakes = Math.abs(payoff ?? 1) === 1 ? "" : `, with a payoff of ${Math.abs(payoff)}`;
  return ` by ${ending ?? "the rules of the game"}${stakes}`;
}

export const areaOf = ({ stones, territory, komi }, seat) => stones[seat] + territory[seat] + (seat ? komi : 0);

/** Who won, and why. */
export function resultText(match, picture) {
  const { winner, reason, players, out_of_time, cause } = match;
  const name = (seat) => isolated(players[seat]);
  if (reason == null && winner == null) return "Unfinished";
  if (reason === "aborted") return `Aborted, with no result${cause ? `: ${cause}` : ""}`;
  if (winner == null) {
    if (reason === "rules" && picture?.ending === "a showdown") return "Drawn at the showdown: the pot is shared";
    if (reason === "rules") return `Drawn by ${picture?.ending ?? "the rules of the game"}`;
    if (!reason) return "Drawn";
    if (reason !== "time") return reason === "void" ? "Void: both sides forfeited" : `Drawn: ${reasonText(match)}`;
    if (out_of_time == null) return "Drawn: a flag fell, but the other side could not win";
    return `Drawn: ${name(out_of_time)} ran out of time, but ${name(1 - out_of_time)} could not win`;
  }
  if (reason === "resign") return `${name(winner)} won by resignation`;
  if (reason === "rules") return `${name(winner)} won${byTheRules(match, picture)}`;
  return `${name(winner)} won${reason ? `: ${reasonText(match)}` : ""}`;
}

/** What ended a game, unless its rules did. */
export function reasonText({ winner, reason, players, out_of_time }) {
  if (!reason || reason === "rules") return "";
  if (winner == null) {
    if (reason !== "time") return reason.replaceAll("_", " ");
    return out_of_time == null ? "drawn on time" : `drawn: ${isolated(players[out_of_time])} ran out of time`;
  }
  const what = Object.hasOwn(FORFEITS, reason) ? FORFEITS[reason] : `lost (${reason.replaceAll("_", " ")})`;
  return `${isolated(players[1 - winner])} ${what}`;
}

export function scoreText({ winner, reason }) {
  if (winner != null) return winner ? "0–1" : "1–0";
  return reason == null || reason === "aborted" || reason === "void" ? "–" : "½–½";
}

export function dateText(moment) {
  return new Date(moment * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function ago(moment) {
  const minutes = Math.floor((Date.now() / 1000 - moment) / 60);
  if (minutes < 60) return minutes < 1 ? "just now" : `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return new Date(moment * 1000).toLocaleDateString(undefined, { dateStyle: "medium" });
}

export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export const isOnWindows = () => navigator.userAgent.includes("Windows");

/** For the reader's shell: a POSIX one, or on Windows both cmd.exe and PowerShell. */
export function quoted(word) {
  if (isOnWindows()) return /^[\w+=:./-]+$/.test(word) ? word : `"${word.replaceAll('"', '""')}"`;
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export const fileName = (path) => path.split(/[\\/]/).at(-1);

/** A record whose players are named by their agents' files, without the folders unless those tell them apart. */
export function withShortNames(match) {
  const players = match.players.map((name) => name.replace(/^([A-Za-z]:)?[\\/][^:]*[\\/]/, ""));
  return match.opponent_agent && players[0] !== players[1] ? { ...match, players } : match;
}

/** A search's score, for the side that moves. */
export function scoreOf({ score, proven }) {
  if (proven) return `proven ${proven}`;
  return score == null ? "" : `${score > 0 ? "+" : ""}${Number(score.toPrecision(3))}`;
}
