// Reads the labelled parts of a task, such as `Verify:` and `Depends:`, and tells which of its checks are commands.
import { closes, fencedLines, fenceOf } from "../transcript/fence.ts";

export interface Field {
  /** `accept` is for `Done when:` and the like, which describe a result and never name a command. */
  name: "verify" | "accept" | "depends" | "blocks";
  /** What follows the label on its line. */
  value: string;
  /** The following lines that belong to it, as written, such as a list or a code block under `Verify:`. */
  below: string[];
}

/** One way to tell that a task is done. A `command` is run by a shell, and `prose` is judged by a seat. */
export interface Check {
  kind: "command" | "prose";
  text: string;
}

/** What comes before a line's words: its indentation, `#` marks, and a bullet or list number. */
export const MARKER = /^[\s#]*(?:(?:[-*+•]|\d{1,9}[.)])\s+)?/;
const NAMES = ["verify", "accept", "depends", "blocks"] as const;
/**
 * A label, with or without emphasis. The group that matches has the field's name. What follows the words is one of:
 *
 * - a colon: `Verify:`, `**Depends on:**`, `**Verify**:`
 * - a dash, if the label starts the line: `Verify — …`
 * - a task, with no sign between: `depends on T1`, `(after step 2)`, `(depends on 1.2)`
 *
 * `After`, `Prerequisites` and `Blocks` are common words, so they count only at the start of a line or of a bracket.
 */
const LABEL =
  /(?<=^|[\s(;|])[*_]{0,2}(?:(?<verify>verify|verification|verified by)|(?<accept>done when|acceptance(?: criteria)?)|(?<depends>depends(?: on)?|dependenc(?:y|ies)|deps|blocked by|(?<=^[*_]*|\()(?:prerequisites?|after))|(?<blocks>(?<=^[*_]*|\()blocks))(?:[*_]{0,2} ?:(?:[*_]{1,2}(?=\s|$))?|(?<=^[*_]{0,2}\w+)[*_]{0,2} [-–—](?= )|(?<=depends on|\(after|\(blocked by|\(blocks)(?= (?:T|tasks? |steps? )\d)|(?<=\(depends on)(?= \d))/gi;
/** A label that is no field, such as `Commits:`. It ends the field above it. `Expected:` does not: it is part of a check. */
const OTHER_LABEL = /^\s*[*_]{0,2}(?!expect)\p{L}[\p{L}\d ]{0,20}(?::[*_]{0,2}|[*_]{1,2}:)(?:\s|$)/iu;
/** A remark in brackets, which may follow a command: `(new file)`. */
const NOTE = String.raw`\((?:[^()]|\([^()]*\))*\)|\[[^[\]]*\]`;
/** A text that is one code span, in single or double backticks (`\x60`), with at most a full stop and a `NOTE` after it. */
const ONE_SPAN = new RegExp(
  String.raw`^(?:\x60([^\x60\n]+)\x60|\x60\x60((?:[^\x60\n]|\x60(?!\x60))+)\x60\x60)\.?\s*(?:${NOTE})?\.?$`,
);
const BULLET = /^\s*(?:[-*+•]|\d{1,9}[.)])\s+(?:\[.\]\s+)?/;
/** What people write where there is no check. */
const NOTHING = /^(?:none|n\/a|[-–—?]|\.\.\.|…)?\.?$/i;

/** The matches of `LABEL` in a line, apart from any inside a code span. */
export function findLabels(line: string): RegExpExecArray[] {
  return [...line.replace(/`[^`]*`/g, (code) => "`".repeat(code.length)).matchAll(LABEL)];
}

/** For a label in brackets, as in `(Depends: T1) and more`: the text after the label, up to the closing bracket. */
function insideBrackets(text: string): string {
  let depth = 1;
  for (const { 0: mark, index } of text.matchAll(/`[^`]*`|[()]/g)) {
    if (mark === "(") depth++;
    if (mark === ")" && --depth === 0) return text.slice(0, index);
  }
  return text;
}

/**
 * Whether a `verify:` is only the last word of a sentence, as in ``Do not verify: `make clean` ``. Such code must not
 * be run, so it is taken as prose. `To verify:` and `How to verify:` are real labels.
 */
function endsSentence(words: string, { 0: label, index }: RegExpExecArray): boolean {
  const before = words.slice(Math.max(0, index - 20), index);
  return label.startsWith("verify") && /\p{L} $/u.test(before) && !/(?:^|[.(;] ?)(?:how )?to $/i.test(before);
}

/**
 * The fields in a task's lines. A field runs from its label to the next label, and may go on over the lines below.
 * In `lines` the code blocks are blank, so that no label is found in one. `raw` is the same lines with their code.
 */
export function readFields(lines: string[], raw = lines): Field[] {
  const fields: Field[] = [];
  const fenced = fencedLines(raw);
  /** The field that the next line may belong to, and the indentation of its label's line. */
  let open: { field: Field; indent: number } | undefined;
  for (const [at, line] of lines.entries()) {
    const words = line.replace(MARKER, "");
    const labels = findLabels(words);
    const source = raw[at] ?? "";
    const indent = source.search(/\S/);
    if (open && labels.length === 0) {
      const isBlank = indent < 0;
      const isNoDeeper = !isBlank && indent <= open.indent;
      const hasMarker = words !== line.trimStart();
      // A bare `Verify:` takes all that follows, until a line is indented less. One with words after it ends sooner: at
      // a blank line, or at the next bullet. Both end at a heading or another label, and neither inside a code block.
      const ends = open.field.value === "" ? !isBlank && indent < open.indent : isBlank || (isNoDeeper && hasMarker);
      const startsOther = isNoDeeper && (OTHER_LABEL.test(line) || /^\s*#/.test(line));
      const inCodeBlock = fenced[at] && fenced[at - 1];
      if (!inCodeBlock && (ends || startsOther)) open = undefined;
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

/** The text of all the fields with these names, without indentation or blank lines. */
export function fieldText(fields: Field[], ...names: Field["name"][]): string {
  return fields
    .filter(({ name }) => names.includes(name))
    .flatMap(({ value, below }) => [value, ...below.map((line) => line.trim())])
    .filter(Boolean)
    .join("\n");
}

/** Divides a field into pieces, each a list of lines: its value, then each list item, code block and paragraph under it. */
function splitField({ value, below }: Field): string[][] {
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

/** The command that a piece is, if it is one code span or a closed block of shell. */
function readCommand(piece: string[]): string | undefined {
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
  // A pasted terminal session holds output too, so only its lines that start with `$ ` are commands. If one of those
  // goes on over a `\`, its end cannot be told from the output, and nothing is run.
  const isTranscript = /console|session/.test(fence.language) || lines[0]?.startsWith("$ ");
  const typed = isTranscript ? lines.flatMap((line) => (line.startsWith("$ ") ? line.slice(2) : [])) : lines;
  return isTranscript && typed.some((line) => line.endsWith("\\")) ? undefined : typed.join("\n").trim();
}

/**
 * A task's checks. Each piece of a `Verify:` is one, except that whatever comes under a sentence is part of that
 * sentence. So in `Verify: these are gone:` above ``- `rm -r x` ``, the code is prose and is never run.
 */
export function readChecks(fields: Field[]): Check[] {
  const prose = (lines: string[]): Check => ({ kind: "prose", text: lines.join("\n").replace(BULLET, "").trim() });
  const checks: Check[] = [];
  for (const field of fields.filter(({ name }) => name === "verify" || name === "accept")) {
    const pieces = splitField(field);
    const margin = pieces.find(([line = ""]) => BULLET.test(line))?.[0]?.search(/\S/) ?? 0;
    /** The prose check that the next piece joins, unless both are items of the same list. */
    let sentence: { check: Check; isItem: boolean } | undefined;
    for (const piece of pieces) {
      const [first = ""] = piece;
      const isItem = BULLET.test(first) && first.search(/\S/) <= margin;
      const lines = piece.map((line) => line.trim());
      if (sentence && !(sentence.isItem && isItem)) {
        sentence.check.text = [sentence.check.text, ...lines].join("\n").trim();
        continue;
      }
      const command = field.name === "verify" && !(isItem && field.value) ? readCommand(piece) : undefined;
      const check: Check = command ? { kind: "command", text: command } : prose(lines);
      sentence = command ? undefined : { check, isItem };
      checks.push(check);
    }
  }
  return checks.filter(({ text }) => !NOTHING.test(text));
}
