// The labelled parts of a task, such as `Verify:` and `Depends:`.
import { closes, fencedLines, fenceOf } from "../transcript/fence.ts";

export interface Field {
  /** `accept` is for `Done when:` and the like, which describe a result and never name a command. */
  name: "verify" | "accept" | "depends" | "blocks";
  /** What follows the label on its line. */
  value: string;
  /** The lines that carry it on, as written. */
  below: string[];
}

/** One way to tell that a task is done. The text of a command is what a shell is given. */
export interface Check {
  kind: "command" | "prose";
  text: string;
}

export const MARKER = /^[\s#]*(?:(?:[-*+•]|\d{1,9}[.)])\s+)?/;
const NAMES = ["verify", "accept", "depends", "blocks"] as const;
const LABEL =
  /(?<=^|[\s(;|])[*_]{0,2}(?:(?<verify>verify|verification|verified by)|(?<accept>done when|acceptance(?: criteria)?)|(?<depends>depends(?: on)?|dependenc(?:y|ies)|deps|blocked by|(?<=^[*_]*|\()(?:prerequisites?|after))|(?<blocks>(?<=^[*_]*|\()blocks))(?:[*_]{0,2} ?:(?:[*_]{1,2}(?=\s|$))?|(?<=^[*_]{0,2}\w+)[*_]{0,2} [-–—](?= )|(?<=depends on|\(after|\(blocked by|\(blocks)(?= (?:T|tasks? |steps? )\d)|(?<=\(depends on)(?= \d))/gi;
/** Such as `Commits:`. What is expected belongs to the check above it. */
const OTHER_LABEL = /^\s*[*_]{0,2}(?!expect)\p{L}[\p{L}\d ]{0,20}(?::[*_]{0,2}|[*_]{1,2}:)(?:\s|$)/iu;
const NOTE = String.raw`\((?:[^()]|\([^()]*\))*\)|\[[^[\]]*\]`;
const ONE_SPAN = new RegExp(
  String.raw`^(?:\x60([^\x60\n]+)\x60|\x60\x60((?:[^\x60\n]|\x60(?!\x60))+)\x60\x60)\.?\s*(?:${NOTE})?\.?$`,
);
const BULLET = /^\s*(?:[-*+•]|\d{1,9}[.)])\s+(?:\[.\]\s+)?/;
const NOTHING = /^(?:none|n\/a|[-–—?]|\.\.\.|…)?\.?$/i;

export function labelsIn(line: string): RegExpExecArray[] {
  return [...line.replace(/`[^`]*`/g, (code) => "`".repeat(code.length)).matchAll(LABEL)];
}

/** Up to the bracket that closes one opened before the text. */
function insideBrackets(text: string): string {
  let depth = 1;
  for (const { 0: mark, index } of text.matchAll(/`[^`]*`|[()]/g)) {
    if (mark === "(") depth++;
    if (mark === ")" && --depth === 0) return text.slice(0, index);
  }
  return text;
}

/** As in `Do not verify:` or `Add a way to verify:`, where the words before it say what is meant by the code after it. */
function endsSentence(words: string, { 0: label, index }: RegExpExecArray): boolean {
  const before = words.slice(Math.max(0, index - 20), index);
  return label.startsWith("verify") && /\p{L} $/u.test(before) && !/(?:^|[.(;] ?)(?:how )?to $/i.test(before);
}

/** Each label to the next, with the lines that carry it on. `raw` is `lines` with the code blocks too. */
export function fieldsOf(lines: string[], raw = lines): Field[] {
  const fields: Field[] = [];
  const fenced = fencedLines(raw);
  let open: { field: Field; indent: number } | undefined;
  for (const [at, line] of lines.entries()) {
    const words = line.replace(MARKER, "");
    const labels = labelsIn(words);
    const source = raw[at] ?? "";
    const indent = source.search(/\S/);
    if (open && labels.length === 0) {
      const empty = open.field.value === "";
      const level = indent >= 0 && indent <= open.indent;
      const marked = words !== line.trimStart();
      const ends = empty ? indent >= 0 && indent < open.indent : indent < 0 || (level && marked);
      const inBlock = fenced[at] && fenced[at - 1];
      if (!inBlock && (ends || (level && (OTHER_LABEL.test(line) || /^\s*#/.test(line))))) open = undefined;
      else if (fenced[at] || !source.trimStart().startsWith("<!--")) open.field.below.push(source);
    }
    for (const [index, label] of labels.entries()) {
      const rest = words.slice(label.index + label[0].length, labels[index + 1]?.index).trim();
      const bracketed = words[label.index - 1] === "(";
      const value = (bracketed ? insideBrackets(rest) : rest).replace(/ ?[(;|—]$/, "");
      const name = NAMES.find((each) => label.groups?.[each]) ?? "verify";
      const field: Field = { name: endsSentence(words, label) ? "accept" : name, value, below: [] };
      fields.push(field);
      open = bracketed && value !== rest ? undefined : { field, indent };
    }
  }
  return fields;
}

/** The words of the fields with these names, a line each. */
export function fieldText(fields: Field[], ...names: Field["name"][]): string {
  return fields
    .filter(({ name }) => names.includes(name))
    .flatMap(({ value, below }) => [value, ...below.map((line) => line.trim())])
    .filter(Boolean)
    .join("\n");
}

/** A field's value, then each list item, code block and paragraph under it. */
function piecesOf({ value, below }: Field): string[][] {
  const pieces = [[value]];
  const fenced = fencedLines(below);
  for (const [at, line] of below.entries()) {
    const piece = pieces.at(-1) ?? [];
    const fence = fenceOf(piece[0] ?? "");
    const inBlock = fence && (piece.length === 1 || !closes(fenceOf(piece.at(-1) ?? ""), fence));
    const carriesOn = !fence && !fenced[at] && !BULLET.test(line) && piece.at(-1)?.trim();
    if (inBlock || carriesOn) piece.push(line);
    else pieces.push([line]);
  }
  return pieces.filter((piece) => piece.some((line) => line.trim()));
}

function commandIn(piece: string[]): string | undefined {
  const [first = "", ...rest] = piece;
  const fence = fenceOf(first);
  if (!fence) {
    const [, single, double] = ONE_SPAN.exec(piece.join("\n").replace(BULLET, "").trim()) ?? [];
    return (single ?? double)?.trim();
  }
  if (!closes(fenceOf(rest.at(-1) ?? ""), fence)) return undefined;
  const margin = new RegExp(`^\\s{0,${first.search(/\S/)}}`);
  const lines = rest.slice(0, -1).map((line) => line.replace(margin, ""));
  if (!/^(?:sh|bash|zsh|shell|console|shell-session)$/.test(fence.language)) return undefined;
  // A transcript holds output too, so only its prompted lines are commands.
  const isTranscript = /console|session/.test(fence.language) || lines[0]?.startsWith("$ ");
  const typed = isTranscript ? lines.flatMap((line) => (line.startsWith("$ ") ? line.slice(2) : [])) : lines;
  return isTranscript && typed.some((line) => line.endsWith("\\")) ? undefined : typed.join("\n").trim();
}

/** What follows a sentence is part of what it says, as in `Verify: these are gone:`, and so is never a command. */
export function checksOf(fields: Field[]): Check[] {
  const prose = (lines: string[]): Check => ({ kind: "prose", text: lines.join("\n").replace(BULLET, "").trim() });
  const checks: Check[] = [];
  for (const field of fields.filter(({ name }) => name === "verify" || name === "accept")) {
    const pieces = piecesOf(field);
    const margin = pieces.find(([line = ""]) => BULLET.test(line))?.[0]?.search(/\S/) ?? 0;
    let sentence: { check: Check; isItem: boolean } | undefined;
    for (const piece of pieces) {
      const [first = ""] = piece;
      const isItem = BULLET.test(first) && first.search(/\S/) <= margin;
      const lines = piece.map((line) => line.trim());
      if (sentence && !(sentence.isItem && isItem)) {
        sentence.check.text = [sentence.check.text, ...lines].join("\n").trim();
        continue;
      }
      const command = field.name === "verify" && !(isItem && field.value) ? commandIn(piece) : undefined;
      const check: Check = command ? { kind: "command", text: command } : prose(lines);
      sentence = command ? undefined : { check, isItem };
      checks.push(check);
    }
  }
  return checks.filter(({ text }) => !NOTHING.test(text));
}
