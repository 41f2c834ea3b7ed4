// Questions for the person at a terminal. Callers check `canAsk` first, and say what a script should pass instead.

import { createInterface } from "node:readline/promises";
import type { Readable, Writable } from "node:stream";
import type { ReadStream, WriteStream } from "node:tty";
import { interruption } from "../base/errors.ts";
import type { Screen } from "./screen.ts";

/** The streams and screen on which a question is put. A command's `this.context` is one. */
export interface Asker {
  stdin: Readable;
  stderr: Writable;
  screen: Screen;
  signal: AbortSignal;
}

export function canAsk({ stdin, stderr }: Asker): boolean {
  return Boolean((stdin as ReadStream).isTTY && (stderr as WriteStream).isTTY);
}

export async function confirm(asker: Asker, question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await answerTo(asker, `${question} [y/N] `));
}

/** `confirm` for this terminal. Undefined unless stdout is the terminal too, so `url=$(bf pr)` is never asked anything. */
export function confirmIfInteractive(terminal: Asker): ((question: string) => Promise<boolean>) | undefined {
  return canAsk(terminal) && terminal.screen.rich ? (question) => confirm(terminal, question) : undefined;
}

/** Numbers the `rows`, one for each item, and returns the chosen item. Enter takes the first. The rows are not escaped. */
export async function pick<T>(asker: Asker, question: string, items: T[], rows: string[]): Promise<T> {
  const width = String(items.length).length;
  asker.screen.note(rows.map((row, index) => `${String(index + 1).padStart(width + 1)}  ${row}`).join("\n"));
  for (;;) {
    const answer = await answerTo(asker, `${question} [1-${items.length}, Enter for 1] `);
    const item = items[Number(answer || 1) - 1];
    if (item !== undefined) return item;
  }
}

/** Reads one line after `prompt`. Ctrl-C and Ctrl-D throw an interruption. */
export function answerTo({ stdin, stderr, screen, signal }: Asker, prompt: string): Promise<string> {
  return screen.lend(async () => {
    const lines = createInterface({ input: stdin, output: stderr });
    const left = new AbortController();
    // Ctrl-C and Ctrl-D both close it.
    lines.once("close", () => left.abort());
    try {
      return (await lines.question(prompt, { signal: AbortSignal.any([signal, left.signal]) })).trim();
    } catch {
      throw interruption("Cancelled. Nothing was changed.");
    } finally {
      lines.close();
    }
  });
}
