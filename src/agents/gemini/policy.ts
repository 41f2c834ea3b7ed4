// The policy that keeps Gemini CLI read-only. It takes the place of the user's own policies, whose `allow` rules could
// outrank it, so whatever those say about reading is carried over.
import { escapeRegExp } from "../../base/text.ts";
import type { Access } from "../agent.ts";
import { TurnFailure } from "../failures.ts";
import { count, type Json, strings } from "../json.ts";
import type { Launch } from "../process.ts";
import type { Ignored } from "./ignored.ts";
import { type GeminiSettings, listed, policyRules, setting } from "./settings.ts";

const READ = "read_file";
const SEARCH = "grep_search";
const READ_TOOLS = [READ, "list_directory", "glob", SEARCH];
const WEB_TOOLS = ["google_web_search", "web_fetch"];
/** Other names that settings know these tools by. */
const ALIASES: Record<string, string> = {
  ReadFileTool: READ,
  LSTool: "list_directory",
  GlobTool: "glob",
  GrepTool: SEARCH,
  search_file_content: SEARCH,
  WebSearchTool: "google_web_search",
  WebFetchTool: "web_fetch",
};

/** The highest priority wins. What settings allow, such as `tools.allowed`, ranks at 300 or less. */
const PRIORITY = { nothing: 500, reading: 501, user: 502, denied: 999 };
/** Gemini CLI skips a rule whose pattern compiles to more than 2,000 instructions, at about one a character. */
const PATTERN_LENGTH = 600;

const toolsIn = (names: unknown) => strings([names].flat()).map((name) => ALIASES[name] ?? name);

/** The tools that a seat gets: those for reading, less any that the settings take away or ask about. */
export function seatTools(settings: GeminiSettings, { web }: Access): string[] {
  const refused = toolsIn([...listed(settings, "tools.exclude"), ...listed(settings, "tools.confirmationRequired")]);
  const allowLists = [settings.user, settings.repository]
    .map((each) => setting(each, "tools.core"))
    .filter(Array.isArray)
    .map(toolsIn);
  const tools = [...READ_TOOLS, ...(web ? WEB_TOOLS : [])].filter(
    (tool) => !refused.includes(tool) && allowLists.every((allowed) => allowed.includes(tool)),
  );
  if (tools.includes(READ)) return tools;
  throw new TurnFailure("blocked", "", {
    cause: "was not started, since its settings let it read no file",
    remedy: `Allow ${READ} under \`tools\` in your Gemini settings and the repository's.`,
  });
}

/** A rule as it bears on `tools`. Only the keys that are known to be valid go on: one bad rule voids a whole file. */
function narrowed(rule: Json, tools: string[], priority: number): Json[] {
  const named = toolsIn(rule.toolName ?? "*");
  const toolName = tools.filter((tool) => named.includes("*") || named.includes(tool));
  const isForOthers = rule.mcpName || rule.subagent || rule.toolAnnotations || rule.commandPrefix || rule.commandRegex;
  const isForOtherModes = strings(rule.modes).length > 0 && !strings(rule.modes).includes("default");
  if (toolName.length === 0 || isForOthers || isForOtherModes) return [];
  const pattern = typeof rule.argsPattern === "string" && { argsPattern: rule.argsPattern };
  // Nobody is there to be asked.
  return [{ toolName, ...pattern, decision: rule.decision === "allow" ? "allow" : "deny", priority }];
}

/** The user's rules keep their order among themselves. Of a repository's, only the refusals count. */
export function carriedRules(launch: Launch, settings: GeminiSettings, tools: string[]): Json[] {
  const { user, repository } = policyRules(launch, settings);
  const ranks = [...new Set(user.map(({ priority }) => count(priority)))].sort((a, b) => a - b);
  const rankOf = ({ priority }: Json) => Math.min(PRIORITY.user + ranks.indexOf(count(priority)), PRIORITY.denied - 1);
  return [
    ...user.flatMap((rule) => narrowed(rule, tools, rankOf(rule))),
    ...repository
      .filter(({ decision }) => decision !== "allow")
      .flatMap((rule) => narrowed(rule, tools, PRIORITY.denied)),
  ];
}

/** A pattern is matched against a call's arguments as JSON, in which a NUL comes before each one. */
function literal(path: string): string {
  return escapeRegExp(JSON.stringify(path).slice(1, -1));
}

function alternatives(paths: string[]): string[] {
  const groups: string[] = [];
  for (const path of paths) {
    const name = path.replace(/\/$/, "");
    const pattern = name.length > PATTERN_LENGTH ? literal(name.slice(0, PATTERN_LENGTH)) : `${literal(name)}\\s*["/]`;
    const last = groups.at(-1);
    if (last && last.length + pattern.length < PATTERN_LENGTH) groups[groups.length - 1] = `${last}|${pattern}`;
    else groups.push(pattern);
  }
  return groups;
}

/** Denies each ignored path as it is plainly written, and every other way to write a path. */
function ignoreRules(root: string, { paths }: Ignored): Json[] {
  if (paths.length === 0) return [];
  const deny = (pattern: string, denyMessage: string) => ({
    toolName: [READ, SEARCH],
    argsPattern: `\\x00"(?:file|dir)_path":"${pattern}`,
    decision: "deny",
    priority: PRIORITY.denied,
    denyMessage,
  });
  const plainly = 'Give an absolute path, with no "." or ".." in it.';
  return [
    deny(`(?:[^/]|/(?:proc|dev)/[^"]*/(?:root|cwd|fd)/)`, plainly),
    deny(String.raw`[^\x00]*(?:/\.{0,2}/|/\.\.?"|\\|%[0-9a-fA-F]{2})`, plainly),
    ...alternatives(paths).map((group) => deny(`${literal(root)}/(?i:${group})`, "The user's ignore files name it.")),
  ];
}

/** Gemini CLI hands the pattern to `git grep` as a bare argument, and one of git's options runs a command. */
const NO_OPTIONS = {
  toolName: SEARCH,
  argsPattern: '\\x00"pattern":"-',
  decision: "deny",
  priority: PRIORITY.denied,
  denyMessage: "Write a pattern's leading hyphen as [-].",
};

export function seatPolicy(root: string, tools: string[], carried: Json[], ignored: Ignored): Json[] {
  const unsafeSearch = ignored.searchable ? [{ toolName: SEARCH, decision: "deny", priority: PRIORITY.denied }] : [];
  return [
    { toolName: "*", decision: "deny", priority: PRIORITY.nothing },
    { toolName: tools, decision: "allow", priority: PRIORITY.reading },
    ...carried,
    NO_OPTIONS,
    ...unsafeSearch,
    ...ignoreRules(root, ignored),
  ];
}
