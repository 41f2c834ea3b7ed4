// The permissions of opencode's seat. They outrank the user's, so whatever those refuse has to be refused again here.
import { relative } from "node:path";
import { TurnFailure } from "../failures.ts";
import { type Json, object, string } from "../json.ts";
import type { OpencodeSettings } from "./settings.ts";

/** Of the rules for one tool, the last whose pattern matches decides. `*` matches anything, slashes included. */
type Rule = [pattern: string, action: "allow" | "deny"];

/** What opencode has before any settings. */
const DEFAULTS = { "*": "allow", read: { "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow" } };

const isDenial = ([, action]: Rule) => action === "deny";

function matches(pattern: string, tool: string): boolean {
  const source = pattern.replace(/\*+|\W/g, (sign) => (sign[0] === "*" ? ".*" : sign === "?" ? "." : `\\${sign}`));
  return new RegExp(`^${source}$`).test(tool);
}

/** Nobody is there to be asked, so `ask` is a refusal. */
function rulesFor(tool: string, permission: unknown): Rule[] {
  const table = (value: unknown) => Object.entries(typeof value === "string" ? { "*": value } : object(value));
  return table(permission)
    .filter(([name]) => matches(name, tool))
    .flatMap(([, rules]) => table(rules))
    .map(([pattern, action]) => [pattern, action === "allow" ? "allow" : "deny"]);
}

/** Leaves out the rules that a later one for everything overrides. */
function standing(rules: Rule[]): Rule[] {
  const last = rules.findLastIndex(([pattern]) => pattern === "*");
  return rules.slice(Math.max(last, 0));
}

/** Adds the refusals of `more`, with their exceptions, and allows nothing that `rules` refuse. */
function narrow(rules: Rule[], more: Rule[]): Rule[] {
  const start = standing(more).findIndex(isDenial);
  const added = start === -1 ? [] : standing(more).slice(start);
  return standing([...rules, ...added, ...(added.every(isDenial) ? [] : rules.filter(isDenial))]);
}

/** One settings file's rules for the agent that a bare `opencode` would be. `tools` is the older way to write them. */
function rulesIn(settings: Json, tool: string): Rule[] {
  const agent = object(object(settings.agent)[string(settings.default_agent) || "build"]);
  return [settings, agent].flatMap(({ tools, permission }) => {
    const switches = Object.entries(object(tools)).map(([name, on]) => [name, on ? "allow" : "deny"]);
    return [...rulesFor(tool, Object.fromEntries(switches)), ...rulesFor(tool, permission)];
  });
}

/** The user's first word on a tool may widen opencode's defaults. All else can only narrow. */
function resolved({ user, repository }: OpencodeSettings, tool: string): Rule[] {
  const [own = [], ...later] = user.map((each) => rulesIn(each, tool)).filter((rules) => rules.length > 0);
  const others = [...later, ...repository.map(({ values }) => rulesIn(values, tool))];
  return others.reduce(narrow, standing([...rulesFor(tool, DEFAULTS), ...own]));
}

/** An object keeps a repeated key in its first place, where the rule needs its last. */
function table(rules: Rule[]): Record<string, string> {
  return Object.fromEntries(rules.filter(([key], at) => at === rules.findLastIndex(([other]) => other === key)));
}

export function checkCanRead(settings: OpencodeSettings): void {
  if (!resolved(settings, "read").every(isDenial)) return;
  throw new TurnFailure("blocked", "", {
    cause: "was not started, since its settings let it read no file without asking",
    remedy: "Allow `read` under `permission` in your opencode settings and the repository's.",
  });
}

/** `path` is from the repository's root. */
export function refusesToRead(settings: OpencodeSettings, path: string): boolean {
  return resolved(settings, "read").findLast(([pattern]) => matches(pattern, path))?.[1] === "deny";
}

export interface Places {
  /** The folder that opencode is started in. */
  seat: string;
  root: string;
  folders: string[];
}

export function seatPermissions(settings: OpencodeSettings, { seat, root, folders }: Places, web: boolean): Json {
  // A `read` pattern is matched against the path from the folder that opencode was started in.
  const reading = resolved(settings, "read");
  const under = (folder: string): Rule[] => [
    [relative(seat, folder), "allow"],
    ...reading.map(([pattern, action]): Rule => [`${relative(seat, folder)}/${pattern}`, action]),
  ];
  const within = (folder: string): Rule => [`${folder}/*`, "allow"];
  const closed = resolved(settings, "external_directory").filter((rule) => isDenial(rule) && rule[0] !== "*");
  // The web's tools take no patterns.
  const online = ["webfetch", "websearch"].filter((tool) => web && !resolved(settings, tool).some(isDenial));
  return {
    "*": "deny",
    read: table([["*", "deny"], ...[...folders, root].flatMap(under)]),
    ...Object.fromEntries(["grep", "glob"].map((tool) => [tool, table(resolved(settings, tool))])),
    ...Object.fromEntries(online.map((tool) => [tool, "allow"])),
    external_directory: table([["*", "deny"], ...folders.map(within), ...closed, within(root)]),
  };
}
