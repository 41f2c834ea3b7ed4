import * as v from "valibot";
import { parse, stringify } from "yaml";
import { BfError, messageOf } from "../base/errors.ts";
import { type Entry, FORMAT, type Skipped } from "./entry.ts";
import { rowOf } from "./kinds.ts";
import { HEADER } from "./schema.ts";

/** A file that is no entry. The rest of the log stays readable without it. */
export interface Damage {
  path: string;
  problem: string;
}

export type Decoded = { entry: Entry | Skipped } | { damage: Damage };

export function encodeEntry(entry: Entry): string {
  const { id, seq, thread, kind, by, at, author, body, ...fields } = entry;
  // One line a value, so that no text can put a `---` line in the front matter.
  const head = stringify(
    { format: FORMAT, id, seq, thread, kind, optional: rowOf(kind)?.optional, by, at, author, ...fields },
    { lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true, singleQuote: false, aliasDuplicateObjects: false },
  );
  return `---\n${head}---\n${body === "" ? "" : `${body}\n`}`;
}

/** Throws only for an entry from a newer `bf`: skipping one could misread the whole session. */
export function decodeEntry(path: string, file: string): Decoded {
  const damaged = (problem: string): Decoded => ({ damage: { path, problem } });
  let text = file.replace(/^\uFEFF/, "");
  if (text.startsWith("---\r\n")) text = text.replaceAll("\r\n", "\n");
  const end = text.startsWith("---\n") ? `${text}\n`.indexOf("\n---\n", 3) : -1;
  if (end < 0) return damaged("it has no front matter");

  let fields: Record<string, unknown>;
  try {
    fields = Object(parse(text.slice(4, end + 1), { logLevel: "error" }));
  } catch (error) {
    return damaged(`its front matter is not YAML: ${messageOf(error).split("\n")[0]}`);
  }
  const { format, kind } = fields;
  if (typeof format === "number" && format > FORMAT) throw tooNew(path, `format ${format}`);
  if (format !== FORMAT) return damaged("`format` is missing or wrong");
  if (typeof kind !== "string") return damaged("`kind` is missing");

  const header = v.safeParse(HEADER, fields);
  if (!header.success) return damaged(describe(header.issues[0]));
  const row = rowOf(kind);
  if (!row) {
    if (fields.optional !== true) throw tooNew(path, `the kind ${JSON.stringify(kind.slice(0, 40))}`);
    return { entry: { kind: "skipped", id: header.output.id, seq: header.output.seq } };
  }
  const content = v.safeParse(row.fields, fields);
  if (!content.success) return damaged(describe(content.issues[0]));
  const body = text.slice(end + 5).replace(/\n$/, "");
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
