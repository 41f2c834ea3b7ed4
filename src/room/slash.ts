// What a line typed in the room means.
import type { OptionManual } from "../terminal/help.ts";
import type { Traits, Verb } from "../terminal/verb.ts";

export interface TypedLine {
  /** As the user typed it. */
  line: string;
  verb: string;
  /** The arguments, or for a message all of its text. */
  rest: string;
  isMessage: boolean;
  /** From the command's row in the table. Empty for a command that does not exist. */
  traits: Traits;
}

/** `/draft 1` and `bf draft 1` are commands. A path such as `/etc/hosts`, or a line with a space in front, is text. */
export function parseTypedLine(line: string, verbs: readonly Verb[]): TypedLine {
  const [head, mark, first = ""] = /^(\/|bf +)([a-z?-]+)(?:\s+|$)/i.exec(line) ?? [];
  const typed = (verb: string, rest: string, isMessage = false): TypedLine => {
    return { line, verb, rest, isMessage, traits: verbs.find(({ name }) => name === verb) ?? {} };
  };
  const word = first === "?" ? "help" : first.toLowerCase();
  if (head === undefined || (mark !== "/" && !verbs.some(({ name }) => name === word))) {
    return typed("ask", line.replace(/^ (?=\/|bf )/, ""), true);
  }
  const rest = line.slice(head.length);
  const [second = "", name] = /^(\S+)\s*/.exec(rest) ?? [];
  return verbs.some((verb) => verb.name === `${word} ${name}`)
    ? typed(`${word} ${name}`, rest.slice(second.length))
    : typed(word, rest);
}

interface Word {
  value: string;
  /** As typed, with the white space after it. */
  raw: string;
}

/** A quotation opens at the start of a word or after `--option=`, and closes at the end of one. Other quotes are text. */
function wordsIn(text: string): Word[] {
  const words: Word[] = [];
  const start = /(-[\w-]+=)?(["'])|/y;
  const plain = /(?:\\ |\S)*/y;
  const space = /\s*/y;
  const from = (pattern: RegExp, at: number) => {
    pattern.lastIndex = at;
    return pattern.exec(text);
  };
  const closers: Record<string, RegExp | undefined> = {
    '"': /"(?=\s|$)(?<!(?:^|[^\\])(?:\\\\)*\\")/g,
    "'": /'(?=\s|$)/g,
  };
  for (let at = from(space, 0)?.[0].length ?? 0; at < text.length; ) {
    const [opening = "", option = "", quote = ""] = from(start, at) ?? [];
    const closer = closers[quote];
    const close = closer && from(closer, at + opening.length)?.index;
    // If this quote never closes, no later one of its kind does. Not searching again keeps a huge paste linear.
    if (close === undefined) closers[quote] = undefined;
    const end = close === undefined ? at + (from(plain, at)?.[0].length ?? 1) : close + 1;
    const inner = text.slice(at + opening.length, close);
    const unquoted = () => option + (quote === '"' ? inner.replace(/\\(["\\])/g, "$1") : inner);
    const next = end + (from(space, end)?.[0].length ?? 0);
    const value = close === undefined ? text.slice(at, end).replaceAll("\\ ", " ") : unquoted();
    words.push({ value, raw: text.slice(at, next) });
    at = next;
  }
  return words;
}

/** Quotes `text` so that `argumentsOf` reads it as one argument. */
export function quoted(text: string): string {
  return /^[\w.]+$/.test(text) ? text : `"${text.replace(/["\\]/g, "\\$&")}"`;
}

const HELP = { flags: ["--help", "-h"], takesValue: false };

/** Arguments that pass `text` on as it is. A lone `-` would mean standard input, so it gets a line break to be trimmed. */
export function asText(text: string): string[] {
  return ["--", text === "-" ? "-\n" : text];
}

/**
 * Splits what follows a command's name into arguments. For a command that ends in free text, each word is one of:
 * an option or its value, anywhere on the first line; a seat or other leading argument, before the text starts; or text.
 * The text becomes one argument, with its spacing and quotes as typed, unless all of it is in quotes.
 */
export function argumentsOf(rest: string, { textAfter, message }: Traits = {}, options: OptionManual[] = []): string[] {
  const words = wordsIn(rest);
  if (textAfter === undefined) return words.map(({ value }) => value);
  const known = [...options, HELP];
  let leading = textAfter;
  const [args, text]: [string[], Word[]] = [[], []];
  let optionsEnded = false;
  for (let at = 0, word = words[0]; word; word = words[++at]) {
    const isFlag = !optionsEnded && word.raw.startsWith("-");
    const option = known.find(({ flags }) => isFlag && flags.includes(word?.value.split("=")[0] ?? ""));
    if (isFlag && word.value === "--" && text.length === 0) optionsEnded = true;
    else if (option || (isFlag && text.length === 0 && /^--\w/.test(word.value))) {
      const value = option?.takesValue && !word.value.includes("=") ? words[++at] : undefined;
      args.push(word.value, ...(value ? [value.value] : []));
    } else if (text.length === 0 && message && /^@[\w-]+$/.test(word.value)) args.push(word.value);
    else if (leading-- > 0) args.push(word.value);
    else {
      text.push(word);
      optionsEnded ||= word.raw.includes("\n");
    }
  }
  const whole = text.length === 1 ? text[0]?.value : text.map(({ raw }) => raw).join("");
  return whole ? [...args, ...asText(whole.trimEnd())] : args;
}

export function isLeaving({ verb }: TypedLine): boolean {
  return verb === "quit" || verb === "exit";
}
