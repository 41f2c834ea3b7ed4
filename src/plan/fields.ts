// Reads the labelled parts of a task, such as `Verify:` and `Depends:`.
import { fencedLines } from "../transcript/fence.ts";

export interface Field {
  /** `accept` is for `Done when:` and the like, which describe a result and never name a command. */
  name: (typeof NAMES)[number];
  /** What follows the label on its line. An `expect` field keeps its label: `Expected: PASS`. */
  value: string;
  /** The following lines that belong to it, as written, such as a list or a code block under `Verify:`. */
  below: string[];
}

/** What comes before a line's words: its indentation, `#` marks, and a bullet or list number. */
export const MARKER = /^[\s#]*(?:(?:[-*+•]|\d{1,9}[.)])\s+)?/;
const NAMES = ["verify", "accept", "depends", "blocks", "run", "expect"] as const;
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
/** `Run:` at the start of a line, and `Expected:` there or right after a code span. These two never end a task's title. */
const RUN_LABEL =
  /(?:(?<=^(?:\[.\] )?)[*_]{0,2}(?<run>run)|(?<=^|`[^\w*]{1,3})[*_]{0,2}(?<expect>expect(?:ed|s)?(?: \w+)?|output|result))[*_]{0,2} ?:[*_]{0,2}/gi;
/** A label that is no field, such as `Commits:`. It ends the field above it. */
const OTHER_LABEL = /^\s*[*_]{0,2}\p{L}[\p{L}\d ]{0,20}(?::[*_]{0,2}|[*_]{1,2}:)(?:\s|$)/iu;
/** The labels in a line, apart from any inside a code span. */
export function findLabels(line: string, label = LABEL): RegExpExecArray[] {
  return [...line.replace(/`[^`]*`/g, (code) => "`".repeat(code.length)).matchAll(label)];
}

/** Whether a line, without its list mark, starts with `Expected:` or the like. */
export function isExpectation(words: string): boolean {
  const [label] = findLabels(words, RUN_LABEL);
  return label?.index === 0 && label.groups?.expect !== undefined;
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
    const source = raw[at] ?? "";
    const indent = source.search(/\S/);
    // What is indented under a `Verify:` is part of it, even a `Run:` or an `Expected:`.
    const isInCheck = open && ["verify", "accept"].includes(open.field.name) && indent > open.indent;
    const labels = [...findLabels(words), ...(isInCheck ? [] : findLabels(words, RUN_LABEL))].sort(
      (a, b) => a.index - b.index,
    );
    if (open && labels.length === 0) {
      const isBlank = indent < 0;
      const isNoDeeper = !isBlank && indent <= open.indent;
      const hasMarker = words !== line.trimStart();
      // A bare `Verify:` takes all that follows, until a line is indented less. One with words after it ends sooner: at
      // a blank line, or at the next bullet. Both end at a heading or another label, and neither inside a code block.
      const ends = ["", "Expected:"].includes(open.field.value)
        ? !isBlank && indent < open.indent
        : isBlank || (isNoDeeper && hasMarker);
      const startsOther = isNoDeeper && (OTHER_LABEL.test(line) || /^\s*#/.test(line));
      const inCodeBlock = fenced[at] && fenced[at - 1];
      if (!inCodeBlock && (ends || startsOther)) open = undefined;
      else if (fenced[at] || !source.trimStart().startsWith("<!--")) open.field.below.push(source);
    }
    for (const [index, label] of labels.entries()) {
      const rest = words.slice(label.index + label[0].length, labels[index + 1]?.index).trim();
      const bracketed = words[label.index - 1] === "(";
      const value = (bracketed ? insideBrackets(rest) : rest).replace(/ ?[(;|—→]$/, "");
      const name = NAMES.find((each) => label.groups?.[each]) ?? "verify";
      const field: Field = { name: endsSentence(words, label) ? "accept" : name, value, below: [] };
      if (name === "expect") field.value = `Expected: ${value}`.trim();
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
