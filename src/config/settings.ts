// The keys of a config file, and the values that each accepts. To add a key, add it here and to `withDefaults` in load.ts.

import { isAbsolute, join } from "node:path";
import * as v from "valibot";
import { AGENT_NAMES } from "../agents/names.ts";
import { bareName, listOf } from "../base/text.ts";
import { toMilliseconds } from "../base/time.ts";
import { FORGE_TYPES, type ForgeSetting } from "../forge/types.ts";
import { RESERVED_NAMES, type Seat } from "../transcript/entry.ts";
import { MAX_SEATS, MODEL_NAME, SEAT_NAME } from "../transcript/schema.ts";
import { type ConfigFile, isMapping, mapping, problemAndHint, readYamlFile } from "./yaml-file.ts";

/** The keys that any config file may set. */
function sharedKeys() {
  const budget = { turns: count(0, 1000), tokens: count(1, 10_000_000), rounds: count(0, 100) };
  return {
    seats: SEATS,
    budget: mapping(budget),
    "budget.turns": budget.turns,
    "budget.tokens": budget.tokens,
    "budget.rounds": budget.rounds,
    timeout: converted("seconds, or a time such as 90s, 15m or 1h, from 1s to 24h", toMilliseconds),
    branch_prefix: converted(
      "the start of a branch name, such as plan/: letters and digits, with / . _ or - between them",
      toBranchPrefix,
    ),
    relay_at: converted("a share between 0 and 100%, such as 80% or 0.8, or off", (text) =>
      NO.test(text) ? false : toShare(text),
    ),
    precedent: SWITCH,
    commit_prefix: converted('up to 40 characters on one line, in quotes, such as "chore(plan):"', toCommitPrefix),
    commit_signoff: SWITCH,
  };
}

/** The keys that only the user's own file may set. `home` is what `~/` stands for. */
function personalKeys(home: string | undefined) {
  const program = converted("an absolute path, a path from ~/, or the name of a program on PATH", (text) =>
    /^\w[\w.+-]*$/.test(text) ? text : toPath(text, home),
  );
  return {
    notify: SWITCH,
    plan_review: SWITCH,
    add_dirs: list(
      "a list of folders",
      converted("an absolute path, or a path from ~/", (text) => toPath(text, home)),
    ),
    web: SWITCH,
    codex_wide_view: SWITCH,
    executables: v.pipe(mapping(v.entriesFromList(AGENT_NAMES, program)), v.transform(withoutEmpty)),
    forges: FORGES,
    sync_remote: converted("the name of a git remote", (text) => (/^\w[\w./-]*$/.test(text) ? text : undefined)),
  };
}

/** What the authors of a repository could do if its file were allowed to set each personal key. */
const DANGERS: Record<keyof ReturnType<typeof personalKeys>, string> = {
  notify: "decide how your terminal behaves",
  plan_review: "spend your tokens on reviews that you did not ask for",
  add_dirs: "choose which of your folders are sent to a provider",
  web: "have the seats send what they read to any site",
  codex_wide_view: "have Codex read your other files",
  executables: "choose which programs run on your machine",
  forges: "choose where your credentials are sent",
  sync_remote: "choose where your conversations are pushed",
};

export type Settings = ReturnType<typeof readSettings>;

interface SettingsSource {
  /** Whether the file is the user's own, and not a repository's. */
  trusted: boolean;
  /** The path of the user's own file, for a hint. */
  ownFile: string;
  home: string | undefined;
}

/** The keys that one file sets. Those under `budget` come back as `budget.turns` and so on, however they were written. */
export function readSettings(file: ConfigFile, { trusted, ownFile, home }: SettingsSource) {
  const keys = { ...sharedKeys(), ...personalKeys(home) };
  for (const [key, danger] of Object.entries(trusted ? {} : DANGERS)) {
    const problem = `A repository cannot set ${key}: that would let its authors ${danger}.`;
    const hint = `Remove it here. If you want it, put it in your own file, ${ownFile}.`;
    Object.assign(keys, { [key]: v.never(problemAndHint(problem, hint)) });
  }
  const schema = v.pipe(
    mapping(keys),
    v.rawTransform(({ dataset: { value }, addIssue }) => {
      const { budget, ...settings } = value;
      for (const name of ["turns", "tokens", "rounds"] as const) {
        const key = `budget.${name}` as const;
        if (settings[key] !== undefined && budget?.[name] !== undefined) {
          const message = problemAndHint(`${key} is set twice, here and under budget.`, "Keep one of them.");
          addIssue({ message, path: [{ type: "object", origin: "value", input: value, key, value: settings[key] }] });
        }
        settings[key] ??= budget?.[name];
      }
      return withoutEmpty(settings);
    }),
  );
  return readYamlFile(file, schema, Object.keys(keys));
}

/** A single value. `convert` returns undefined for a text that it refuses, and `allowed` describes those it accepts. */
function converted<T>(allowed: string, convert: (text: string) => T | undefined) {
  return v.pipe(
    v.string(`Use ${allowed}.`),
    v.check((text) => convert(text) !== undefined, `Use ${allowed}.`),
    v.transform((text) => convert(text) as T),
  );
}

function oneOf<T extends string>(choices: readonly T[]) {
  return converted(listOf(choices, "or"), (text) => choices.find((choice) => choice === text.toLowerCase()));
}

/** Also accepts `12k` and `12,000`. */
function count(min: number, max: number) {
  return converted(`a whole number from ${min} to ${max}`, (text) => {
    const digits = /^\d{1,3}([,_ ]\d{3})+$/.test(text) ? text.replace(/\D/g, "") : text.replace(/(?<=\d)k$/i, "000");
    return /^\d+$/.test(digits) && Number(digits) >= min && Number(digits) <= max ? Number(digits) : undefined;
  });
}

/** A YAML list, or its items on one line with commas between them. */
function list<Item extends v.GenericSchema>(allowed: string, item: Item) {
  return v.pipe(
    v.unknown(),
    v.transform((value) => (typeof value === "string" ? value.split(",").map((word) => word.trim()) : value)),
    v.array(item, `Use ${allowed}.`),
    v.nonEmpty(`Use ${allowed}.`),
  );
}

/** A mapping that may be written as the value of its main key alone: `- claude` for `- name: claude`. */
function mappingOrValue<Entries extends v.ObjectEntries>(mainKey: keyof Entries, entries: Entries) {
  return v.pipe(
    v.unknown(),
    v.transform((value) => (typeof value === "string" ? { [mainKey]: value } : value)),
    mapping(entries),
  );
}

/** An empty key sets nothing, so it must not hide the same key of another file when the two are spread together. */
function withoutEmpty<T extends object>(values: T): { [Key in keyof T]: Exclude<T[Key], undefined> } {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as never;
}

const YES = /^(true|yes|on)$/i;
const NO = /^(false|no|off|never)$/i;
const SWITCH = converted("true or false", (text) => YES.test(text) || (NO.test(text) ? false : undefined));

const CLI_SETTING = converted("a name that the agent's CLI accepts, with no spaces and no leading hyphen", (text) =>
  MODEL_NAME.test(text) ? text : undefined,
);

const SEAT = v.pipe(
  mappingOrValue("name", {
    name: v.pipe(
      converted("up to 32 letters, digits and hyphens, starting with a letter", (text) =>
        SEAT_NAME.test(bareName(text)) ? bareName(text) : undefined,
      ),
      v.notValues(RESERVED_NAMES, ({ input }) =>
        problemAndHint(`A seat cannot be named "${input}".`, `Use any name but ${listOf(RESERVED_NAMES, "or")}.`),
      ),
    ),
    agent: oneOf(AGENT_NAMES),
    model: CLI_SETTING,
    effort: v.pipe(CLI_SETTING, v.toLowerCase()),
  }),
  v.transform((seat) => ({
    ...seat,
    name: seat.name ?? seat.agent,
    agent: seat.agent ?? AGENT_NAMES.find((agent) => agent === seat.name),
  })),
  v.check(
    ({ name }) => name !== undefined,
    problemAndHint("This seat has no name.", "Give it one, as in `- name: claude`."),
  ),
  v.check(
    ({ agent }) => agent !== undefined,
    ({ input: { name } }) =>
      problemAndHint(
        `The seat "${name}" has no agent.`,
        `Name it ${listOf(AGENT_NAMES, "or")}, or set its \`agent\` to one of those.`,
      ),
  ),
  v.transform((seat) => withoutEmpty(seat) as Seat),
);

const SEATS = v.pipe(
  list("a list of seats, each starting like `- name: claude`", SEAT),
  v.checkItems(
    (_, index) => index < MAX_SEATS,
    problemAndHint(`There are more than ${MAX_SEATS} seats.`, "Remove some."),
  ),
  v.checkItems(
    ({ name }, index, seats) => seats.findIndex((seat) => seat.name === name) === index,
    ({ input: { name } }) =>
      problemAndHint(`Two seats are named "${name}".`, "Give each its own `name`; they may share an `agent`."),
  ),
);

const FORGE = v.pipe(
  mappingOrValue("type", {
    type: oneOf(FORGE_TYPES),
    url: v.pipe(
      // The usual error would repeat the value, which may hold a password.
      v.custom<string>(
        (text) => typeof text === "string" && toPlainUrl(text) !== undefined,
        problemAndHint(
          "A forge's url is not a plain web address.",
          "Use one such as https://git.example.com, with no user name, password or query.",
        ),
      ),
      v.transform(toPlainUrl),
    ),
  }),
  v.check(
    ({ type }) => type !== undefined,
    problemAndHint("This forge has no type.", `Set its \`type\` to ${listOf(FORGE_TYPES, "or")}.`),
  ),
  v.transform((forge) => withoutEmpty(forge) as ForgeSetting),
);

const FORGES = v.pipe(
  v.custom<Record<string, unknown>>(isMapping, "Use lines such as `git.example.com: gitea`."),
  v.record(
    v.pipe(v.string(), v.regex(/^[a-z0-9][\w.-]*(:\d+)?$/, "Use a host name, such as git.example.com.")),
    v.optional(FORGE),
  ),
  v.transform(withoutEmpty),
);

/** Stricter than git, because branch names are shown in commands that people paste into a shell. */
function toBranchPrefix(text: string): string | undefined {
  const prefix = /[/_-]$/.test(text) ? text : `${text}/`;
  const fits = prefix.length <= 100 && /^[\p{L}\p{N}_][\p{L}\p{N}_./-]*$/u.test(prefix);
  return fits && !/\.\.|\/[/.]|\.(lock)?\/|^(refs|head)\//i.test(prefix) ? prefix : undefined;
}

/** Ends the prefix with exactly one space: `chore:` and `chore: ` both give `chore: `. */
function toCommitPrefix(text: string): string | undefined {
  return /^[^\p{C}\p{Zl}\p{Zp}]{0,40}$/u.test(text.trim()) ? `${text.trim()} `.trimStart() : undefined;
}

/** `80%`, `80` and `0.8` all give 0.8. */
function toShare(text: string): number | undefined {
  const match = /^(\d+(?:\.\d+)?|\.\d+) ?(%?)$/.exec(text);
  const number = Number(match?.[1]);
  const share = match?.[2] || number > 1 ? number / 100 : number;
  return share > 0 && share < 1 ? share : undefined;
}

/** Refuses a relative path, which would be looked up in whichever repository `bf` runs in. */
function toPath(text: string, home: string | undefined): string | undefined {
  if (home && /^~[/\\]/.test(text)) return join(home, text.slice(2));
  return isAbsolute(text) ? text : undefined;
}

function toPlainUrl(text: string): string | undefined {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash)
    return undefined;
  return url.origin + url.pathname.replace(/\/$/, "");
}
