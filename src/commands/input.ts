// Reading what a person gives a command: numbers, seats, and text from arguments, a file or standard input.
import { resolve } from "node:path";
import { addAbortSignal } from "node:stream";
import { BfError, EXIT, usageError } from "../base/errors.ts";
import { readStream, readTextOrPipe, textOf } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { oneLine } from "../base/text.ts";
import type { Budget } from "../transcript/session.ts";
import type { BfContext } from "./base.ts";

export function wholeNumber(name: string, typed: string | undefined, { min = 0, max = 1e9 } = {}): number | undefined {
  if (typed === undefined) return undefined;
  const value = /^\d+$/.test(typed) ? Number(typed) : Number.NaN;
  if (value >= min && value <= max) return value;
  const range = max === 1e9 ? `${min} or more` : `from ${min} to ${max}`;
  throw usageError("usage", `${name} cannot be "${oneLine(typed, 40)}".`, `Give a whole number, ${range}.`);
}

export function budgetFrom(turns: string | undefined, tokens: string | undefined): Partial<Budget> {
  return {
    turns: wholeNumber("--turns", turns),
    tokens: wholeNumber("--tokens", tokens, { min: 1 }),
  };
}

const LEADING_SEAT = /^\s*@([a-z][\w-]*)[,:]?(?:\s+|$)/i;

/** Takes the seats off the front of a message: `@claude @codex, why?`. A name such as `@types/node` is text. */
export function splitSeats(message: string): { seats: string[]; text: string } {
  const seats: string[] = [];
  let text = message;
  for (let match = LEADING_SEAT.exec(text); match?.[1] && seats.length < 50; match = LEADING_SEAT.exec(text)) {
    seats.push(match[1].toLowerCase());
    text = text.slice(match[0].length);
  }
  return { seats, text };
}

/** A label that was meant as an argument of its own, and would otherwise pass for the first word of the text. */
export function strayLabel([first = ""]: string[]): string | undefined {
  // In the room, all of the text is one argument, with its quotes.
  return /^([FQR]\d+)[,:]?(?:$|(?: [FQR]\d+,?)* ["'])/i.exec(first)?.[1]?.toUpperCase();
}

export interface TextInput {
  /** Such as `message`. */
  what: string;
  /** The arguments, where a lone `-` is standard input. */
  words: string[];
  file: string | undefined;
  cwd: string;
  example: string;
}

/** Never blank, and never read further than the limit. */
export async function readInput(context: BfContext, { what, words, file, cwd, example }: TextInput): Promise<string> {
  const source = { name: `The ${what}`, limit: LIMITS.message };
  const piped = file === "-" || (words.length === 1 && words[0] === "-");
  if (file !== undefined && words.length > 0) {
    throw usageError("usage", `The ${what} was given both as words and with --file.`, "Give it one way only.");
  }
  let text: string | undefined;
  if (piped) text = await readStdin(context, source);
  else if (file === undefined) text = textOf(Buffer.from(words.join(" ")), source);
  else text = await readTextOrPipe(resolve(cwd, file), { ...source, name: file });
  if (text === undefined) throw new BfError("no-file", `There is no file ${file}.`, { hint: "Check the path." });
  if (text.trim() === "") throw emptyInput(what, example);
  return text.replace(/^\s*\n/, "").trimEnd();
}

export function emptyInput(what: string, example: string): BfError {
  return usageError("empty-input", `The ${what} is empty.`, `For example: ${example}`);
}

async function readStdin({ stdin, signal }: BfContext, source: { name: string; limit: number }): Promise<string> {
  try {
    return await readStream(addAbortSignal(signal, stdin), source);
  } catch (error) {
    throw signal.aborted
      ? new BfError("interrupted", "Interrupted. Nothing was sent.", { exit: EXIT.interrupted })
      : error;
  }
}
