import { closest, distance } from "fastest-levenshtein";
import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, type Node, parseAllDocuments, visit } from "yaml";
import { BfError } from "../base/errors.ts";
import { listOf, oneLine } from "../base/text.ts";

export interface ConfigFile {
  file: string;
  text: string;
}

interface Origin {
  file: string;
  lines: LineCounter;
  /** What each alias stands for. Values are read in place and to a fixed depth, so an alias is never expanded. */
  aliases: Map<Node, Node | undefined>;
}

function configError({ file, lines }: Origin, offset: number, message: string, hint: string): BfError {
  return new BfError("bad-config", `${file}:${lines.linePos(offset).line}: ${message}`, { hint });
}

/** `branch_prefix`, `Branch-Prefix` and `branchPrefix` are one key. */
function folded(key: string): string {
  return key.toLowerCase().replace(/[-_ ]/g, "");
}

/** A value in a config file that knows its name and its line, so that it can say what is wrong with it. */
export class Value {
  private readonly node: unknown;

  constructor(
    private readonly origin: Origin,
    node: unknown,
    readonly name: string,
    private readonly offset: number,
  ) {
    this.node = isAlias(node) ? origin.aliases.get(node) : node;
  }

  /** A key with nothing after it, as when the lines under it are commented out. */
  get isEmpty(): boolean {
    const { node } = this;
    return !node || (isScalar(node) && node.type === "PLAIN" && /^(|~|null)$/i.test(String(node.value)));
  }

  /** A single value as it was typed, so that `4.10` stays `4.10`. */
  get text(): string | undefined {
    return isScalar(this.node) ? String(this.node.value).trim() : undefined;
  }

  error(message: string, hint: string): BfError {
    return configError(this.origin, this.offset, message, hint);
  }

  /** The value that `convert` makes of the text; `allowed` describes the texts that it accepts. */
  read<T>(allowed: string, convert: (text: string) => T | undefined): T {
    const value = this.text === undefined ? undefined : convert(this.text);
    if (value === undefined) throw this.wrong(allowed);
    return value;
  }

  oneOf<T extends string>(choices: readonly T[]): T {
    return this.read(listOf(choices, "or"), (text) => choices.find((choice) => choice === text.toLowerCase()));
  }

  /** The items of a list. A plain `a, b` counts as one. */
  items(allowed: string): Value[] {
    const { node } = this;
    if (isScalar(node)) {
      const words = String(node.value).split(",");
      return words.map((value) => this.child(Object.assign(node.clone(), { value }), this.name, node));
    }
    if (!isSeq(node) || node.items.length === 0) throw this.wrong(allowed);
    return node.items.map((item) => this.child(item, this.name, item));
  }

  /** The pairs of a mapping, without those that are empty. `identify` gives each key its one spelling. */
  pairs<K extends string>(allowed: string, identify: (key: Value) => K): Map<K, Value> {
    if (this.isEmpty) return new Map();
    if (!isMap(this.node)) throw this.wrong(allowed);
    const pairs = new Map<K, Value>();
    for (const pair of this.node.items) {
      const key = identify(this.child(pair.key, this.name ? `A key of ${this.name}` : "A key", pair.key));
      const value = this.child(pair.value, this.name ? `${this.name}.${key}` : key, pair.key);
      const earlier = pairs.get(key);
      if (earlier) {
        const { line } = this.origin.lines.linePos(earlier.offset);
        throw value.error(`${value.name} is set twice, here and on line ${line}.`, "Keep one of them.");
      }
      pairs.set(key, value);
    }
    return new Map([...pairs].filter(([, value]) => !value.isEmpty));
  }

  /** The pairs of a mapping whose keys are known. */
  fields<K extends string>(keys: readonly K[]): Map<K, Value> {
    const names = listOf(
      keys.filter((key) => !key.includes(".")),
      "or",
    );
    return this.pairs(`lines of \`key: value\`, where a key is ${names}`, (key) => {
      const typed = oneLine(key.text ?? "", 60);
      const known = keys.find((name) => folded(name) === folded(typed));
      if (known) return known;
      const nearest =
        keys.find((name) => name.split(/[._]/).includes(folded(typed))) ?? closest(typed.toLowerCase(), keys);
      const isNear = nearest.includes(folded(typed)) || distance(folded(typed), folded(nearest)) <= nearest.length / 2;
      throw key.error(
        `Unknown key "${typed}"${this.name && ` in ${this.name}`}.`,
        typed && isNear ? `Did you mean ${nearest}?` : `Use ${names}.`,
      );
    });
  }

  private wrong(allowed: string): BfError {
    const { node, text } = this;
    const list = isSeq(node) && (node.items.length > 0 ? "a list" : "an empty list");
    const found = text ? `"${oneLine(text, 60)}"` : list || (isMap(node) ? "a mapping" : "empty");
    return this.error(`${this.name || "The file"} cannot be ${found}.`, `Use ${allowed}.`);
  }

  private child(node: unknown, name: string, at: unknown): Value {
    return new Value(this.origin, node, name, (isNode(at) ? at.range?.[0] : undefined) ?? this.offset);
  }
}

const SYNTAX_HINTS: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces: YAML does not allow tabs there.",
  BAD_SCALAR_START: "Put the value in quotes, or leave out its first character.",
};

/** The whole of a config file. */
export function parseConfig({ file, text }: ConfigFile): Value {
  const origin: Origin = { file, lines: new LineCounter(), aliases: new Map() };
  // Every scalar stays text, and `Value` finds repeated keys, in any spelling and in linear time.
  const options = { schema: "failsafe", uniqueKeys: false, prettyErrors: false, lineCounter: origin.lines };
  // Text copied from a web page is often indented with no-break spaces.
  const documents = parseAllDocuments(text.replaceAll("\u00a0", " "), options);
  const [problem] = "empty" in documents ? documents.errors : documents.flatMap(({ errors }) => errors);
  if (problem) {
    const hint = SYNTAX_HINTS[problem.code] ?? "Check the indentation, colons and quotes on and above that line.";
    throw configError(origin, problem.pos[0], `This is not valid YAML: ${oneLine(problem.message)}.`, hint);
  }
  const [document, extra] = documents.filter(({ contents }) => !isScalar(contents) || contents.value !== "");
  if (extra) {
    throw configError(origin, extra.range[0], "A second YAML document starts here.", "Remove the `---` line.");
  }
  const anchors = new Map<string, Node>();
  visit(document ?? null, {
    Node(_, node) {
      if (isAlias(node)) {
        if (!anchors.has(node.source)) {
          const message = `The alias *${oneLine(node.source, 60)} has no anchor above it.`;
          throw configError(origin, node.range?.[0] ?? 0, message, "Define the anchor, or put the value in quotes.");
        }
        origin.aliases.set(node, anchors.get(node.source));
      } else if (node.anchor) anchors.set(node.anchor, node);
    },
  });
  return new Value(origin, document?.contents, "", document?.contents?.range[0] ?? 0);
}
