// Reading what a person gives a command: numbers, seats, and text from arguments, a file or standard input.

import { fstatSync } from "node:fs";
import { basename, resolve } from "node:path";
import { addAbortSignal } from "node:stream";
import { BfError, interruption, usageError } from "../base/errors.ts";
import { decodeTextOrThrow, readStream, readTextOrPipe, type TextSource } from "../base/files.ts";
import { commandLine } from "../base/hints.ts";
import { LIMITS } from "../base/limits.ts";
import { oneLine } from "../base/text.ts";
import { reportWarning } from "../terminal/errors.ts";
import type { Attachment } from "../transcript/entry.ts";
import type { Budget } from "../transcript/session.ts";
import type { Invocation } from "./base.ts";

export function wholeNumber(name: string, typed: string | undefined, { min = 0, max = 1e9 } = {}): number | undefined {
  if (typed === undefined) return undefined;
  const value = /^\d+$/.test(typed) ? Number(typed) : Number.NaN;
  if (value >= min && value <= max) return value;
  const range = max === 1e9 ? `${min} or more` : `from ${min} to ${max}`;
  throw usageError("usage", `${name} cannot be "${oneLine(typed, 40)}".`, `Give a whole number, ${range}.`);
}

export function budgetFrom(turns: string | undefined, tokens: string | undefined): Partial<Budget> {
  return { turns: wholeNumber("--turns", turns), tokens: wholeNumber("--tokens", tokens, { min: 1 }) };
}

const STDIN = ["-", "/dev/stdin", "/dev/fd/0"];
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

/** The label that opens a text but was probably meant as an argument: `F2` in `bf waive F1 F2 "Not now"`. */
export function strayLabel([first = ""]: string[]): string | undefined {
  // In the room, all of the text is one argument, with its quotes.
  return /^([DFQR]\d+(?:-\w{6})?)[,:]?(?:$|(?: [DFQR]\d[\w-]*,?)* ["'])/i.exec(first)?.[1]?.toUpperCase();
}

/** Where a command's text comes from. A command with `words` and `files` passes itself. */
interface TextInput {
  context: Invocation;
  /** The arguments, where a lone `-` is standard input. */
  words: string[];
  /** The values of `--file`, where `-` is standard input. */
  files: string[];
  cwd: string;
}

/**
 * One text, from the arguments or from a file. It is never blank, and never read further than the limit.
 * `what` and `example` are for errors, as in `emptyInput`.
 */
export async function readInput(input: TextInput, what: string, example: string): Promise<string> {
  const { words, files } = input;
  if (files.length + Math.min(words.length, 1) > 1) {
    const how = words.length > 0 ? "both as words and with --file" : "in more than one file";
    throw usageError("usage", `The ${what} was given ${how}.`, "Give it one way only.");
  }
  return (await readMessage(input, what, example)).text;
}

/** With words, every file is an attachment. With none, the first file is the text, and the others are attached. */
export async function readMessage({ context, words, files, cwd }: TextInput, what: string, example: string) {
  const sources = words.length === 1 && words[0] === "-" ? ["-", ...files] : files;
  if (sources.indexOf("-") !== sources.lastIndexOf("-")) {
    throw usageError("usage", "Standard input can be read only once.", "Give `-` once.");
  }
  warnIfPipeIgnored(context, sources, "--file -");
  const limit = LIMITS.message;
  const read = async (file: string) => {
    if (file === "-") return readStdin(context, { name: "Standard input", limit });
    const text = await readTextOrPipe(resolve(cwd, file), { name: file, limit });
    if (text === undefined) throw new BfError("no-file", `There is no file ${file}.`, { hint: "Check the path." });
    return text;
  };
  const isTyped = sources === files && (words.length > 0 || files.length === 0);
  const [first = "", ...others] = sources;
  const text = isTyped ? typedText(words.join(" "), what, example) : await read(first);
  if (text.trim() === "") throw emptyInput(what, example);

  const attachments: Attachment[] = [];
  for (const file of isTyped ? sources : others) {
    const name = file === "-" || /^\/(dev|proc)\//.test(file) ? "piped text" : basename(file);
    const attached = trimmed(await read(file));
    // A command in front of the pipe may have failed, and the seats would be paid to answer without its output.
    if (attached === "") throw usageError("empty-input", `The attachment (${name}) is empty.`, "Nothing was sent.");
    attachments.push({ name, text: attached });
  }
  return { text: trimmed(text), attachments };
}

/** Checks text from the command line as a file's is checked: it must be text, within the limit, and not blank. */
export function typedText(typed: string, what: string, example: string): string {
  const text = trimmed(decodeTextOrThrow(Buffer.from(typed), { name: `The ${what}`, limit: LIMITS.message }));
  if (text === "") throw emptyInput(what, example);
  return text;
}

function trimmed(text: string): string {
  return text.replace(/^\s*\n/, "").trimEnd();
}

/** Warns if something is piped in and none of `sources` is standard input. `how` would read it, as `--file -` does. */
export function warnIfPipeIgnored(context: Invocation, sources: string[], how: string): void {
  if (sources.some((source) => STDIN.includes(source)) || !isPiped(context)) return;
  reportWarning(context.screen, `What is piped in is being ignored. \`${how}\` reads it.`);
}

/** Goes by the kind of file, and reads nothing: in `while read q; do bf ask "$q"; done` the input is the loop's. */
function isPiped({ stdin, nested }: Invocation): boolean {
  if (nested || !("fd" in stdin) || typeof stdin.fd !== "number") return false;
  const stat = fstatSync(stdin.fd);
  return stat.isFIFO() || stat.isSocket() || (stat.isFile() && stat.size > 0);
}

/** "The title is empty.", if `what` is `title`. `example` is a command without its `bf`: `rename "Chunked export"`. */
export function emptyInput(what: string, example: string): BfError {
  return usageError("empty-input", `The ${what} is empty.`, `For example: ${commandLine(example)}`);
}

async function readStdin({ stdin, signal }: Invocation, source: TextSource): Promise<string> {
  try {
    return await readStream(addAbortSignal(signal, stdin), source);
  } catch (error) {
    throw signal.aborted ? interruption("Interrupted. Nothing was sent.") : error;
  }
}

/** The value of `--format`. Without one, `--json` decides. */
export function formatFrom(typed: string | undefined, json: boolean): "text" | "json" | "github" {
  const format = typed?.toLowerCase() ?? (json ? "json" : "text");
  if (json && (format === "text" || format === "github")) {
    throw usageError("usage", `--json and --format ${format} clash.`, "Give one.");
  }
  if (format === "text" || format === "json" || format === "github") return format;
  throw usageError("usage", `There is no format "${oneLine(format, 40)}".`, "Choose text, json or github.");
}
