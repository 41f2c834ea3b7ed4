// Turns an entry into the text of its file, and back: YAML front matter, then the body. See docs/format.md.
import * as v from "valibot";
import { Document, parse, visit } from "yaml";
import { attempt, BfError, messageOf } from "../base/errors.ts";
import { type Entry, FORMAT } from "./entry.ts";
import { splitFrontMatter } from "./front-matter.ts";
import { rowOf } from "./kinds.ts";
import { bySeqThenId } from "./order.ts";
import { HEADER } from "./schema.ts";

/** A turn file that cannot be read as an entry. The rest of the log stays readable without it. */
export interface Damage {
  path: string;
  problem: string;
}

type Decoded = { entry: Entry } | { damage: Damage };

/** A text with a `"` and nothing else to escape. prettier wants it as `'say "hi"'`. */
const QUOTES_ONLY = /^(?=.*")[^\\\p{Cc}]*$/u;

export function encodeEntry(entry: Entry): string {
  const { id, seq, thread, kind, by, at, author, body, ...fields } = entry;
  const header = { format: FORMAT, id, seq, thread, kind, by, at, author };
  // A file ends in one line break. `eol` says that this is the body's own, as it is for a plan.
  const eol = body.endsWith("\n") || undefined;
  const yaml = new Document({ ...header, ...fields, eol }, { aliasDuplicateObjects: false });
  visit(yaml, {
    Scalar(_, node) {
      if (typeof node.value !== "string") return;
      if (node.value.includes("\n")) node.type = "QUOTE_DOUBLE";
      else if (QUOTES_ONLY.test(node.value)) node.type = "QUOTE_SINGLE";
    },
  });
  // These options keep each value on one line, so that nobody's text can end the front matter with a `---` of its own.
  const head = yaml.toString({ lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true });
  return `---\n${head}---\n${body === "" ? "" : `\n${body}${eol ? "" : "\n"}`}`;
}

/** A turn file's front matter, not yet checked against any schema, and its body. Or else the `problem` with the file. */
export function readFrontMatter(file: string): { fields: Record<string, unknown>; body: string } | { problem: string } {
  const parts = splitFrontMatter(file);
  if (!parts) return { problem: "it has no front matter" };
  try {
    const fields = Object(parse(parts.yaml, { logLevel: "error" }));
    // Since format 2, a blank line comes before the body, as prettier wants.
    const body = fields.format === 1 ? parts.body : parts.body.replace(/^\n/, "");
    return { fields, body: fields.eol === true ? body : body.replace(/\n$/, "") };
  } catch (error) {
    return { problem: `its front matter is not YAML: ${messageOf(error).split("\n")[0]}` };
  }
}

/**
 * A file that is broken gives `damage`. One that a newer `bf` wrote, with a higher `format` or an unknown kind, throws
 * instead: going on without that entry could misread the whole session. Unknown keys are dropped.
 */
export function decodeEntry(path: string, file: string): Decoded {
  const read = readFrontMatter(file);
  if ("problem" in read) return { damage: { path, problem: read.problem } };
  return decodeFields(path, read.fields, read.body);
}

/**
 * The record: a JSON line with the format, and then one for each entry. They are wrapped to look like a turn file, so that
 * an older release refuses the session by its `format`. It would otherwise read a plan with no rulings or evidence.
 */
export function encodeRecord(entries: readonly Entry[]): string {
  const lines = entries
    .toSorted(bySeqThenId)
    .map(({ abridged, body, ...rest }) => ({ ...rest, body: body || undefined }));
  const json = [{ format: FORMAT }, ...lines].map((line) => JSON.stringify(line)).join("\n");
  return `---\nformat: ${FORMAT}\n---\n\n<!-- prettier-ignore -->\n\`\`\`jsonl\n${json}\n\`\`\`\n`;
}

/** A line that `encodeRecord` puts around the JSON, or an empty one. */
const WRAPPING = /^(?:---|format: \d+|<!--.*-->|`{3,}\w*)?$/;

/** Each JSON line of a record with its `number` in the file, not yet checked. One that is broken has no `fields`. */
export function readRecordLines(file: string): { number: number; fields: Record<string, unknown> }[] {
  return file
    .split("\n")
    .flatMap((line, index) =>
      WRAPPING.test(line.trim()) ? [] : { number: index + 1, fields: Object(attempt(() => JSON.parse(line))) },
    );
}

/** As `decodeEntry` does for a turn file. A broken line is `damage`, and the others are read without it. */
export function decodeRecord(path: string, file: string): Decoded[] {
  const [first, ...lines] = readRecordLines(file);
  const format = first?.fields.format;
  if (typeof format !== "number") return [{ damage: { path, problem: "its first line has no `format`" } }];
  return lines.map(({ number, fields }) => {
    const decoded = decodeFields(`${path}:${number}`, { ...fields, format }, String(fields.body ?? ""));
    return "entry" in decoded ? { entry: { ...decoded.entry, abridged: true } } : decoded;
  });
}

function decodeFields(path: string, fields: Record<string, unknown>, body: string): Decoded {
  const damaged = (problem: string): Decoded => ({ damage: { path, problem } });
  const { format, kind } = fields;
  if (typeof format === "number" && format > FORMAT) throw tooNew(path, `format ${format}`);
  if (format !== 1 && format !== FORMAT) return damaged("`format` is missing or wrong");
  if (typeof kind !== "string") return damaged("`kind` is missing");

  const header = v.safeParse(HEADER, fields);
  if (!header.success) return damaged(describe(header.issues[0]));
  const row = rowOf(kind);
  if (!row) throw tooNew(path, `the kind ${JSON.stringify(kind.slice(0, 40))}`);
  const content = v.safeParse(row.fields, fields);
  if (!content.success) return damaged(describe(content.issues[0]));
  return { entry: { ...header.output, kind, ...content.output, body } as Entry };
}

function describe(issue: v.BaseIssue<unknown>): string {
  return `\`${v.getDotPath(issue)}\` is ${issue.input === undefined ? "missing" : "wrong"}`;
}

function tooNew(path: string, what: string): BfError {
  return new BfError("newer-format", `${path} has ${what}, which this version of bf does not know.`, {
    hint: "Upgrade bf to open this session. Nothing was changed.",
  });
}
