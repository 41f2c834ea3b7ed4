// Lays out the foot of the room: the status line, the menu and the projects panel. The console paints the lines.
import type { ChalkInstance } from "chalk";
import { oneLine } from "../base/text.ts";
import { formatAge } from "../terminal/format.ts";
import { truncate, widthOf } from "../terminal/wrap.ts";
import { type Editor, firstInView } from "./editor.ts";
import { cursorMark } from "./input.ts";
import type { Menu } from "./menu.ts";
import type { Panel, PanelRow } from "./panel.ts";
import type { StatusBar } from "./status-bar.ts";

const MAX_PANEL_ROWS = 14;
const MAX_MENU_ROWS = 8;
/** With fewer columns than this left for `place`, `terms` gets a row of its own. */
const MIN_LEFT = 16;

/** One row of at most `width` columns. The left side is cut short to make room for the right. */
function spread(width: number, left: string, right = ""): string {
  if (right === "") return truncate(left, width);
  const room = Math.max(0, width - widthOf(right));
  return padded(truncate(left, room - 2), room) + right;
}

function padded(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}

/** `keys` are hints such as `Esc stops`, the most useful first. Those that do not fit are left out. */
export function statusLines(chalk: ChalkInstance, width: number, bar: StatusBar, keys: string[]): string[] {
  const [place, terms, seats] = [bar.place(), bar.terms(), bar.seatMarks(chalk)];
  const fits = widthOf(terms) + MIN_LEFT + 2 <= width;
  const room = width - widthOf(seats) - 2;
  const hints = keys.filter((_, index) => widthOf(keys.slice(0, index + 1).join(" · ")) <= room).join(" · ");
  const heading = fits
    ? [spread(width, chalk.dim(place), chalk.dim(terms))]
    : [spread(width, chalk.dim(place)), spread(width, chalk.dim(terms))];
  return [...heading, spread(width, seats, chalk.dim(hints))];
}

export function menuLines(chalk: ChalkInstance, width: number, height: number, { items, index }: Menu): string[] {
  const room = Math.max(1, Math.min(MAX_MENU_ROWS, height - 1));
  const first = firstInView(index, items.length, room);
  const labels = items.map(({ text, args }) => (args ? `${text} ${args}` : text));
  const column = Math.max(...labels.map((label, at) => (items[at]?.about ? widthOf(label) : 0)));
  const rows = items.slice(first, first + room).map(({ text, args, about }, row) => {
    const isSelected = first + row === index;
    const label = (isSelected ? chalk.cyan.bold(`❯ ${text}`) : `  ${text}`) + (args ? chalk.dim(` ${args}`) : "");
    if (about) return truncate(padded(label, column + 4) + (isSelected ? chalk.cyan : chalk.dim)(about), width);
    if (widthOf(label) <= width) return label;
    // The end of a path says more than its start.
    return `${isSelected ? "❯" : " "} ${truncate(text, width - 2, { position: "start" })}`;
  });
  const count = items.length > room ? `${index + 1} of ${items.length}` : "";
  const keys = chalk.dim("  ↑↓ move · Tab or Enter takes it · Esc closes");
  return [...rows, spread(width, keys, count && chalk.dim(count))];
}

export function panelLines(chalk: ChalkInstance, width: number, height: number, panel: Panel, open?: string): string[] {
  const { rows, selected, filing } = panel;
  const inner = Math.max(0, width - 4);
  const room = Math.max(1, Math.min(MAX_PANEL_ROWS, height - 4));
  const at = rows.findIndex((row) => "session" in row && row.session === selected);
  const first = firstInView(at, rows.length, room);
  const field = (label: string, editor: Editor) =>
    `${chalk.bold(label)} ${editor.rows(Math.max(4, width - label.length - 14), 1, cursorMark).rows[0]}`;
  const rowOf = (row: PanelRow) => {
    if ("project" in row) return spread(inner, chalk.bold(oneLine(row.project, 80)));
    const { name, title, stage, archived, updatedAt, problem } = row.session;
    const label = `${oneLine(title) || name}${name === open ? " (open)" : ""}`;
    const age = formatAge(updatedAt, Date.now()).padStart(8);
    const facts = problem ? "unreadable" : `${archived ? "archived" : stage}  ${age}`;
    const left = row.session === selected ? chalk.cyan.bold(`❯ ${label}`) : `  ${label}`;
    return spread(inner, left, width > 40 ? chalk.dim(facts) : "");
  };
  const keys = filing
    ? "Enter files it · Tab completes · empty for the Inbox · Esc cancels"
    : "↑↓ move · Enter resumes · Tab files · Esc closes";
  const none = panel.filter.text ? "No session matches." : "There are no sessions yet.";
  const more = rows.length - first - room;
  const prompt = filing ? field("File under:", filing) : field("Find:", panel.filter);
  const body = [
    spread(inner, prompt, more > 0 ? chalk.dim(`↓ ${more}`) : ""),
    ...rows.slice(first, first + room).map(rowOf),
    ...(rows.length === 0 ? [spread(inner, panel.listed ? none : "…")] : []),
    spread(inner, chalk.dim(keys)),
  ];
  const edge = "─".repeat(inner + 2);
  return [`╭${edge}╮`, ...body.map((row) => `│ ${padded(row, inner)} │`), `╰${edge}╯`];
}
