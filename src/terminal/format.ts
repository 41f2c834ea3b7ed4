import type { ChalkInstance } from "chalk";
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

export function lines(texts: readonly string[]): string {
  return texts.map((text) => `${text}\n`).join("");
}

/** JSON leaves C1 controls as they are, and this may be going to a terminal. */
export function jsonText(value: unknown, indent?: number): string {
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(value, null, indent).replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, escaped)}\n`;
}
