import type { ChalkInstance } from "chalk";
import { escapeAsUnicode } from "../base/text.ts";
import type { Seat } from "../transcript/entry.ts";

const SEAT_COLOURS = ["yellow", "cyan", "magenta", "green", "blue"] as const;

export function seatColour(chalk: ChalkInstance, seats: readonly Seat[], seat: string): ChalkInstance {
  const index = seats.findIndex(({ name }) => name === seat);
  return index < 0 ? chalk.bold : chalk.bold[SEAT_COLOURS[index % SEAT_COLOURS.length] ?? "yellow"];
}

/** `950`, `8.0k`, `1.2M`. */
export function formatTokens(count: number): string {
  if (count < 1000) return String(count);
  return count < 999_950 ? `${(count / 1000).toFixed(1)}k` : `${(count / 1e6).toFixed(1)}M`;
}

export function formatCost(dollars: number | null): string {
  return dollars === null ? "-" : `$${dollars.toFixed(dollars < 0.1 ? 4 : 2)}`;
}

export function formatSeconds(seconds: number): string {
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

/** Lines up the second and later cells of each row. Cells before the last must be plain ASCII. */
export function columns(rows: string[][]): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows.map((row) =>
    row
      .map((cell, column) => (column < row.length - 1 ? cell.padEnd(widths[column] ?? 0) : cell))
      .join("  ")
      .trimEnd(),
  );
}

/** Ends each text with a line break, and joins them. */
export function lines(texts: readonly string[]): string {
  return texts.map((text) => `${text}\n`).join("");
}

/** `JSON.stringify`, with a last line break. It also escapes C1 and direction controls, which a terminal would act on. */
export function jsonText(value: unknown, indent?: number): string {
  return `${escapeAsUnicode(JSON.stringify(value, null, indent), /[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g)}\n`;
}

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const UNITS = [
  ["y", 365 * DAY],
  ["mo", 30 * DAY],
  ["d", DAY],
  ["h", 60 * MINUTE],
  ["m", MINUTE],
] as const;

/** `5m ago`, `3d ago`. A teammate's clock may be ahead, so the future is `just now` too. */
export function formatAge(iso: string, now: Date | number): string {
  const age = Number(now) - Date.parse(iso);
  const unit = UNITS.find(([, length]) => age >= length);
  return unit ? `${Math.floor(age / unit[1])}${unit[0]} ago` : "just now";
}
