// The policy that keeps Gemini CLI read-only. It takes the place of the user's own policies, whose `allow` rules could
// outrank it, so whatever those say about reading is carried over.
import { resolve } from "node:path";
import { escapeRegExp } from "../../base/text.ts";
import { isWindowsPath } from "../../base/windows.ts";
import type { Access } from "../agent.ts";
import { anyOf, type Deny, denyLikeGitignore } from "../denies.ts";
import { notStarted } from "../failures.ts";
import { count, type Json, strings } from "../json.ts";
import type { Surroundings } from "../process.ts";
import { parseSettings, readSettingsFile } from "../settings-files.ts";
import type { SeatView } from "../view.ts";
import { type GeminiSettings, geminiSettings, listed, policyRules, setting } from "./settings.ts";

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
  throw notStarted(
    "its settings let it read no file",
    `Allow ${READ} under \`tools\` in your Gemini settings and the repository's.`,
  );
}

/** The part of a rule that applies to `tools`, if any does. Only the keys that are known to be valid go on: one bad rule voids a whole file. */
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
function carriedRules(surroundings: Surroundings, settings: GeminiSettings, tools: string[]): Json[] {
  const { user, repository } = policyRules(surroundings, settings);
  const ranks = [...new Set(user.map(({ priority }) => count(priority)))].sort((a, b) => a - b);
  const rankOf = ({ priority }: Json) => Math.min(PRIORITY.user + ranks.indexOf(count(priority)), PRIORITY.denied - 1);
  return [
    ...user.flatMap((rule) => narrowed(rule, tools, rankOf(rule))),
    ...repository
      .filter(({ decision }) => decision !== "allow")
      .flatMap((rule) => narrowed(rule, tools, PRIORITY.denied)),
  ];
}

/** What `.geminiignore` names, and what a policy refuses to `read_file`. */
export function geminiDenies(surroundings: Surroundings): Deny {
  const settings = geminiSettings(surroundings);
  const respected = setting(settings.user, "context.fileFiltering.respectGeminiIgnore") !== false;
  const ignoreFiles = [
    ...(respected ? [".geminiignore"] : []),
    ...listed(settings, "context.fileFiltering.customIgnoreFilePaths"),
  ];
  const ignored = ignoreFiles.flatMap((name) =>
    strings([readSettingsFile(resolve(surroundings.cwd, name), (text) => ({ text })).text]),
  );

  const carried = carriedRules(surroundings, settings, [READ]);
  // A rule with no pattern is about the tool, and binds Gemini CLI alone, unless other rules make exceptions to it.
  const hasExceptions = carried.some(({ decision, argsPattern }) => decision === "allow" && argsPattern);
  const rules = carried
    .filter(({ decision, argsPattern }) => argsPattern || decision === "allow" || hasExceptions)
    .sort(
      (a, b) => count(b.priority) - count(a.priority) || Number(b.decision === "deny") - Number(a.decision === "deny"),
    )
    .map(({ decision, argsPattern = "" }) => ({ decision, pattern: toRegExp(String(argsPattern)) }));
  // A pattern is matched against a call's arguments as JSON, with a NUL before and after each one.
  const isRefused = (path: string) =>
    rules.find(({ pattern }) => pattern.test(`{\0"file_path":${JSON.stringify(path)}\0}`))?.decision === "deny";
  const byPolicy: Deny = (path, inside) => isRefused(path) || (!hasExceptions && isRefused(inside));
  return anyOf([...ignored.map(denyLikeGitignore), ...(rules.length > 0 ? [byPolicy] : [])]);
}

/** Gemini CLI's patterns are RE2's, which can ask for any letter case from within, as in `(?i)secret`. */
function toRegExp(source: string): RegExp {
  const plain = source.replaceAll("(?i)", "").replaceAll("(?i:", "(?:");
  const { pattern } = parseSettings("an argsPattern in a Gemini policy", () => ({
    pattern: new RegExp(plain, plain === source ? "" : "i"),
  }));
  return pattern as RegExp;
}

/**
 * No setting takes the user's own `includeDirectories` away from Gemini CLI, and a search with no folder enters them
 * all. So where the user has any, a call is allowed only if it names a plain path within the seat's view.
 */
export function allowedWithin(places: string[], tools: string[]): Json[] {
  // The arguments are JSON, so each backslash of a Windows path is there twice. Elsewhere a backslash could hide a `..`.
  const isWindows = places.some(isWindowsPath);
  const slash = isWindows ? String.raw`(?:/|\\\\)` : "/";
  const backslash = isWindows ? "" : String.raw`|\\`;
  const pathOf = (tool: string) => `\\x00"${tool === READ ? "file" : "dir"}_path":"`;
  const spelled = (folder: string) => JSON.stringify(folder).slice(1, -1).split("/").map(escapeRegExp).join(slash);
  const allowed = (tool: string) =>
    places.map((folder) => ({
      toolName: tool,
      argsPattern: `${pathOf(tool)}${spelled(folder)}(?:"|${slash})`,
      decision: "allow",
      priority: PRIORITY.reading,
    }));
  const pathOut = String.raw`\x00"(?:file|dir)_path":"[^\x00]*(?:${slash}\.\.[/"\s\\]${backslash}|%[0-9a-fA-F]{2})`;
  const globOut = String.raw`\x00"pattern":"(?:/|[A-Za-z]:${slash}|[^\x00]*\.\.${slash})`;
  const waysOut = {
    toolName: READ_TOOLS,
    argsPattern: `${pathOut}|${globOut}`,
    decision: "deny",
    priority: PRIORITY.denied,
  };
  const online = tools.filter((tool) => WEB_TOOLS.includes(tool));
  return [
    ...tools.filter((tool) => READ_TOOLS.includes(tool)).flatMap(allowed),
    ...online.map((toolName) => ({ toolName, decision: "allow", priority: PRIORITY.reading })),
    waysOut,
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

export function seatPolicy(
  surroundings: Surroundings,
  settings: GeminiSettings,
  view: SeatView,
  tools: string[],
): Json[] {
  const nothing = { toolName: "*", decision: "deny", priority: PRIORITY.nothing };
  const carried = carriedRules(surroundings, settings, tools);
  if (strings(setting(settings.user, "context.includeDirectories")).length === 0) {
    return [nothing, { toolName: tools, decision: "allow", priority: PRIORITY.reading }, ...carried, NO_OPTIONS];
  }
  const denyMessage = "Give an absolute path in the repository, as file_path or dir_path.";
  // An `allow` of the user's would open those folders again, and their rules about files are applied by the copy.
  const refusals = carried.filter(
    ({ decision, toolName }) => decision === "deny" && strings(toolName).some((tool) => tool !== READ),
  );
  return [{ ...nothing, denyMessage }, ...allowedWithin([view.root, ...view.folders], tools), ...refusals, NO_OPTIONS];
}
