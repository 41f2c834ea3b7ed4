// Reads a YAML file against a valibot schema, and reports the first mistake with its line.

import { closest, distance } from "fastest-levenshtein";
import * as v from "valibot";
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Pair,
  parseAllDocuments,
  Scalar,
  visit,
} from "yaml";
import { BfError, messageOf } from "../base/errors.ts";
import { listOf, oneLine } from "../base/text.ts";

export interface ConfigFile {
  /** The path to show in errors. */
  file: string;
  text: string;
}

const SYNTAX_HINTS: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces: YAML does not allow tabs there.",
  BAD_SCALAR_START: "Put the value in quotes, or leave out its first character.",
};

/**
 * A schema's message is the error's hint, such as "Use true or false.", and the error itself is worded here:
 * `notify cannot be "maybe".` A schema that needs to word both uses this as its message.
 */
export function problemAndHint(problem: string, hint: string): string {
  return `${problem}\n${hint}`;
}

/** A YAML mapping with these keys and no others. An unknown key gets the nearest known one as its hint. */
export function mapping<Entries extends v.ObjectEntries>(entries: Entries) {
  const keys = Object.keys(entries);
  const names = listOf(
    keys.filter((key) => !key.includes(".")),
    "or",
  );
  const hint = (typed: string) => {
    const word = comparable(typed);
    const nearest = keys.find((key) => key.split(/[._]/).includes(word)) ?? closest(typed, keys);
    const isNear = nearest.includes(word) || distance(word, comparable(nearest)) <= nearest.length / 2;
    return word && isNear ? `Did you mean ${nearest}?` : `Use ${names}.`;
  };
  return v.pipe(
    v.custom<object>(isMapping, `Use lines of \`key: value\`, where a key is ${names}.`),
    v.partial(v.strictObject(entries, ({ input }) => hint(oneLine(String(input), 60)))),
  );
}

export function isMapping(value: unknown): boolean {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * The schema gets every single value as trimmed text, so `model: 4.10` stays "4.10". Keys reach it in lower case, and
 * one of `topKeys` in that spelling: `Branch-Prefix` as `branch_prefix`. A key with nothing after it is undefined.
 */
export function readYamlFile<Schema extends v.GenericSchema>(
  { file, text }: ConfigFile,
  schema: Schema,
  topKeys: readonly string[],
): v.InferOutput<Schema> {
  const lineCounter = new LineCounter();
  const lineOf = (offset = 0) => lineCounter.linePos(offset).line;
  const errorAt = (offset: number | undefined, problem: string, hint?: string) =>
    new BfError("bad-config", `${file}:${lineOf(offset)}: ${problem}`, { hint });

  // Text copied from a web page is often indented with no-break spaces.
  const documents = parseAllDocuments(text.replaceAll("\u00a0", " "), {
    schema: "failsafe",
    stringKeys: true,
    // Repeated keys are found below, once `Relay-At` and `relay_at` have one spelling.
    uniqueKeys: false,
    prettyErrors: false,
    lineCounter,
  });
  const [invalid] = "empty" in documents ? documents.errors : documents.flatMap(({ errors }) => errors);
  if (invalid) {
    const hint = SYNTAX_HINTS[invalid.code] ?? "Check the indentation, colons and quotes on and above that line.";
    throw errorAt(invalid.pos[0], `This is not valid YAML: ${oneLine(invalid.message)}.`, hint);
  }
  const [document, second] = documents.filter(({ contents }) => !isScalar(contents) || contents.value !== "");
  if (second) throw errorAt(second.range[0], "A second YAML document starts here.", "Remove the `---` line.");
  if (!document || isEmpty(document.contents)) return v.parse(schema, {});

  const anchors = new Set<string | undefined>();
  visit(document, (place, node) => {
    if (isAlias(node) && !anchors.has(node.source)) {
      const problem = `The alias *${oneLine(node.source, 60)} has no anchor above it.`;
      throw errorAt(node.range?.[0], problem, "Define the anchor, or put the value in quotes.");
    }
    if (isNode(node)) anchors.add(node.anchor);
    if (isScalar(node)) node.value = place === "value" && isEmpty(node) ? undefined : String(node.value).trim();
    if (!isMap(node)) return;
    const known = node === document.contents ? topKeys : [];
    const offsets = new Map<string, number | undefined>();
    for (const pair of node.items as Pair<Scalar<string>>[]) {
      const { key } = pair;
      pair.value ??= new Scalar(undefined);
      key.value = known.find((name) => comparable(name) === comparable(key.value)) ?? key.value.toLowerCase();
      if (offsets.has(key.value)) {
        const problem = `${oneLine(key.value, 60)} is set twice, here and on line ${lineOf(offsets.get(key.value))}.`;
        throw errorAt(key.range?.[0], problem, "Keep one of them.");
      }
      offsets.set(key.value, key.range?.[0]);
    }
  });

  let value: unknown;
  try {
    value = document.toJS();
  } catch (error) {
    throw errorAt(0, `This YAML cannot be read: ${oneLine(messageOf(error))}.`, "Write the aliases out.");
  }
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const [problem = "", hint] = issue.message.includes("\n")
    ? issue.message.split("\n")
    : [describe(issue), issue.message];
  throw errorAt(offsetOf(document, issue), problem, hint);
}

/** `branch_prefix`, `Branch-Prefix` and `branchPrefix` all give `branchprefix`. */
function comparable(key: string): string {
  return key.toLowerCase().replace(/[-_ ]/g, "");
}

/** Nothing, `~` or `null`, as after `budget:` when the lines under it are commented out. */
function isEmpty(node: unknown): boolean {
  return isScalar(node) && (!node.value || /^(~|null)$/i.test(String(node.value))) && !node.type?.startsWith("QUOTE");
}

/** For example, `budget.turns cannot be "many".` */
function describe({ type, input, path }: v.GenericIssue): string {
  const keys = (path ?? []).flatMap(({ key }) => (typeof key === "string" ? oneLine(key, 60) : []));
  const parent = keys.slice(0, -1).join(".");
  if (type === "strict_object") return `Unknown key "${keys.at(-1)}"${parent && ` in ${parent}`}.`;
  const name = path?.at(-1)?.origin === "key" ? `A key of ${parent}` : keys.join(".") || "The file";
  if (Array.isArray(input)) return `${name} cannot be ${input.length > 0 ? "a list" : "an empty list"}.`;
  if (isMapping(input)) return `${name} cannot be a mapping.`;
  return `${name} cannot be ${input ? `"${oneLine(String(input), 60)}"` : "empty"}.`;
}

/** Where the issue's key or list item is written. In `seats: a, b`, which has no item to point at, that is `seats`. */
function offsetOf(document: Document, { path }: v.GenericIssue): number | undefined {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0];
  for (const { key } of path ?? []) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const written = pair?.key ?? node;
    if (isNode(written)) offset = written.range?.[0];
  }
  return offset;
}
