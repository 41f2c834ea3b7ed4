// The menu below the input: commands after a `/`, seats and paths after an `@`, and whatever Tab finds.

import { oneLine } from "../base/text.ts";
import type { Verb } from "../terminal/verb.ts";
import type { SessionSeat } from "../transcript/session.ts";
import { parseTypedLine } from "./slash.ts";

interface MenuItem {
  /** What takes the place of the word being typed. */
  text: string;
  /** A command's arguments, as its help shows them. */
  args?: string;
  about?: string;
  /** Enter runs it, since it is a command that needs no argument. */
  runs?: boolean;
}

/** What the menu can offer. `paths` are from the root, and a folder's ends in `/`. */
interface MenuSources {
  verbs: readonly Verb[];
  seats: readonly SessionSeat[];
  paths: readonly string[];
}

const MAX_PATHS = 50;
const QUIT: Verb = { name: "quit", args: "", group: "", summary: "Leave the room" };

export class Menu {
  index = 0;

  /** `word` is the one that ends at the cursor. */
  constructor(
    readonly word: string,
    readonly items: readonly MenuItem[],
  ) {}

  get selected(): MenuItem {
    return this.items[this.index] ?? { text: this.word };
  }

  /** Whether the selected item is typed out already, so that Enter should send the line. */
  get isTyped(): boolean {
    return this.selected.text.toLowerCase() === this.word.toLowerCase();
  }

  move(way: "up" | "down"): void {
    this.index = (this.index + (way === "up" ? -1 : 1) + this.items.length) % this.items.length;
  }
}

/** The menu that opens by itself for `typed`, the input up to the cursor. Undefined if there is nothing to offer. */
export function menuFor(typed: string, { verbs, seats, paths }: MenuSources): Menu | undefined {
  const word = /^\/\S*$/.test(typed) ? typed : /(?<!\S)@\S*$/.exec(typed.slice(-500))?.[0];
  if (word === undefined) return undefined;
  const start = word.toLowerCase();
  const { traits } = parseTypedLine(typed, verbs);
  const all = traits.message ? [{ text: "@all", about: "Every seat" }] : [];
  const named = (word.startsWith("/") ? commandItems(verbs) : [...seats.map(seatItem), ...all])
    .filter(({ text }) => text.startsWith(start))
    // `/pr` comes before `/project`, or Enter would run the wrong one.
    .sort((a, b) => Number(b.text === start) - Number(a.text === start));
  const inText = word.startsWith("@") && traits.textAfter !== undefined;
  const items = [...named, ...(inText ? pathItems(paths, start.slice(1)) : [])];
  return items.length > 0 ? new Menu(word, items) : undefined;
}

/** The commands that `bf --help` shows come first. */
function commandItems(verbs: readonly Verb[]): MenuItem[] {
  const rank = ({ mainPath, everyday }: Verb) => (mainPath ? 0 : everyday ? 1 : 2);
  return [...verbs.filter(({ shellOnly }) => !shellOnly), QUIT]
    .sort((a, b) => rank(a) - rank(b) || (a.mainPath ?? 0) - (b.mainPath ?? 0))
    .map(({ name, args, summary }) => ({ text: `/${name}`, args, about: summary, runs: !/<|^@/.test(args) }));
}

function seatItem({ name, agent, model, chosen, role }: SessionSeat): MenuItem {
  const facts = [agent === name ? "Seat" : `Seat, filled by ${agent}`, chosen?.model ?? model, role];
  return { text: `@${name}`, about: oneLine(facts.filter(Boolean).join(" · ")) };
}

/**
 * The paths that have `typed` in them: first those whose own name starts with it, then the shallowest. One goes in
 * without its `@`, or `@Makefile` at the start of a message would be read as a seat.
 */
function pathItems(paths: readonly string[], typed: string): MenuItem[] {
  const rank = (path: string) => {
    const parts = path.toLowerCase().replace(/\/$/, "").split("/");
    return (parts.at(-1)?.startsWith(typed) ? 0 : 1000) + parts.length;
  };
  return paths
    .filter((path) => path.toLowerCase().includes(typed))
    .map((path) => ({ path, rank: rank(path) }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MAX_PATHS)
    .map(({ path }) => ({ text: path.includes(" ") ? `\`${path}\`` : path }));
}
