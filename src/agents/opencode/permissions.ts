// opencode's permissions: the files that the user's deny, and the seat's own. Those outrank the user's, so a tool that
// the user refuses has to be refused again.
import { join } from "node:path";
import { isWindowsPath, slashed } from "../../base/windows.ts";
import type { Deny } from "../denies.ts";
import { expandHome } from "../environment.ts";
import { notStarted } from "../failures.ts";
import { type Json, object, string } from "../json.ts";
import { canonical, isUnder } from "../paths.ts";
import type { Surroundings } from "../process.ts";
import type { SeatTurn } from "../vendor.ts";
import { type OpencodeSettings, opencodeData, opencodeSettings } from "./settings.ts";

/** Of the rules for one tool, the last whose pattern matches decides. `*` matches anything, slashes included. */
type Rule = [pattern: string, action: "allow" | "deny"];

const isDenial = ([, action]: Rule) => action === "deny";

function toRegExp(pattern: string): RegExp {
  const source = pattern.replace(/\*+|\W/g, (sign) => (sign[0] === "*" ? ".*" : sign === "?" ? "." : `\\${sign}`));
  return new RegExp(`^${source}$`, "s");
}

/** Nobody is there to be asked, so `ask` is a refusal. */
function rulesFor(tool: string, permission: unknown): Rule[] {
  const table = (value: unknown) => Object.entries(typeof value === "string" ? { "*": value } : object(value));
  return table(permission)
    .filter(([name]) => toRegExp(name).test(tool))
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

/** One settings file's rules for all agents, and for the one named. `tools` is the older way to write them. */
function rulesIn(settings: Json, agent: string, tool: string): Rule[] {
  return [settings, object(object(settings.agent)[agent])].flatMap(({ tools, permission }) => {
    const switches = Object.entries(object(tools)).map(([name, on]) => [name, on ? "allow" : "deny"]);
    return [...rulesFor(tool, Object.fromEntries(switches)), ...rulesFor(tool, permission)];
  });
}

/** The rules for a tool. The first of the user's files that has any is taken whole, and every other file can only narrow it. */
function resolved({ user, repository }: OpencodeSettings, tool: string): Rule[] {
  const shared = repository.map(({ values }) => values);
  // The agent that a bare `opencode` would be. A repository may choose another, which must not lift the user's denies.
  const agentIn = (files: Json[]) => string(files.findLast((each) => each.default_agent)?.default_agent) || "build";
  const agents = [...new Set([agentIn(user), agentIn([...user, ...shared])])];
  const rulesOf = (files: Json[]) => agents.flatMap((agent) => files.map((each) => rulesIn(each, agent, tool)));
  const [own = [], ...later] = rulesOf(user).filter((rules) => rules.length > 0);
  const others = [...later, ...rulesOf(shared)];
  return others.reduce(narrow, standing([["*", "allow"], ...own]));
}

/** The last match decides, but an object keeps a repeated key in its first place. So the earlier copy is dropped. */
function table(rules: Rule[]): Record<string, string> {
  return Object.fromEntries(rules.filter(([key], at) => at === rules.findLastIndex(([other]) => other === key)));
}

export function checkCanRead(surroundings: Surroundings): void {
  if (!resolved(opencodeSettings(surroundings), "read").every(isDenial)) return;
  throw notStarted(
    "its settings let it read no file without asking",
    "Allow `read` under `permission` in your opencode settings and the repository's.",
  );
}

/** What the rules for `read` and `external_directory` refuse. */
export function opencodeDenies(surroundings: Surroundings): Deny {
  const settings = opencodeSettings(surroundings);
  const compile = (rules: Rule[]) =>
    rules.map((rule) => {
      const path = slashed(expandHome(rule[0].replace(/^\$HOME(?=\/|$)/, "~"), surroundings.env));
      return {
        pattern: toRegExp(path),
        isAbsolute: path.startsWith("/") || isWindowsPath(path),
        denies: isDenial(rule),
      };
    });
  const namesFiles = ([pattern]: Rule) => pattern !== "*";
  const all = resolved(settings, "read");
  // `"*": "ask"` with no exception is about the tool, and stops opencode alone.
  const reading = compile(all.every(isDenial) ? all.filter(namesFiles) : all);
  const outside = compile(resolved(settings, "external_directory").filter(namesFiles));
  const checkout = canonical(surroundings.cwd);
  return (path, inside) =>
    reading.findLast(({ pattern, isAbsolute }) =>
      isAbsolute ? pattern.test(path) : pattern.test(inside) || pattern.test(`/${inside}`),
    )?.denies === true ||
    (!isUnder(checkout, path) && outside.findLast(({ pattern }) => pattern.test(path))?.denies === true);
}

/** The copy has only what may be read, so no rule here names a file. */
export function seatPermissions(settings: OpencodeSettings, env: NodeJS.ProcessEnv, { view, web }: SeatTurn): Json {
  const open = [view.root, ...view.folders].map((folder): Rule => [`${folder}/*`, "allow"]);
  // It has the long results of the user's other chats, and opencode allows it unless a rule has this very pattern.
  const savedOutput = join(opencodeData(env), "tool-output", "*");
  // The web's tools take no patterns.
  const online = ["webfetch", "websearch"].filter((tool) => web && !resolved(settings, tool).some(isDenial));
  return {
    "*": "deny",
    read: "allow",
    ...Object.fromEntries(["grep", "glob"].map((tool) => [tool, table(resolved(settings, tool))])),
    ...Object.fromEntries(online.map((tool) => [tool, "allow"])),
    external_directory: table([["*", "deny"], [savedOutput, "deny"], ...open]),
  };
}
