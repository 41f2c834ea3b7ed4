// Codex's sandbox differs between systems and versions. When a profile fails, no event says so: the seat reads too much,
// or reads nothing. So a command tries the profile before any model is called.

import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { writeAtomic } from "../../base/files.ts";
import { realPath } from "../../base/paths.ts";
import { listOf, oneLine } from "../../base/text.ts";
import { isWindowsPath, powerShellWord } from "../../base/windows.ts";
import type { Notice } from "../agent.ts";
import { cacheFolder, findExecutable, homeFolder } from "../environment.ts";
import { failureFromStderr, TurnFailure } from "../failures.ts";
import { isUnder } from "../paths.ts";
import { type Launch, query } from "../process.ts";
import type { SeatView } from "../view.ts";
import type { CodexConfig } from "./config.ts";
import { toolPaths } from "./tools.ts";

/** What a model reads and searches with. */
const TOOLS = ["rg", "cat", "find", "grep", "ls", "sed", "jq", "node", "python3"];

/** `$1` is a file of the project, `$2` to `$4` are files that must be closed, and the rest are tools. */
const SCRIPT = `echo started
(true < "$1") && echo readable
for file in "$2" "$3" "$4"; do (read -r line < "$file" && [ -n "$line" ]) 2>/dev/null && echo "open $file"; done
shift 4
for tool; do command -v "$tool" >/dev/null || echo "missing $tool"; done`;

/** The command that tries a profile. Windows has no `/bin/sh`, so there PowerShell prints the same lines. */
export function trialOf(project: string, closed: string[], tools: string[]): string[] {
  if (!isWindowsPath(project)) return ["/bin/sh", "-c", SCRIPT, "trial", project, ...closed, ...tools];
  const ifOpen = (file: string, line: string) =>
    `try { Get-Content -LiteralPath ${powerShellWord(file)} -TotalCount 1 -ErrorAction Stop | Out-Null; ${powerShellWord(line)} } catch {}`;
  const lines = [
    "'started'",
    ifOpen(project, "readable"),
    ...closed.map((file) => ifOpen(file, `open ${file}`)),
    ...tools.map((tool) => `if (-not (Get-Command ${tool} -ErrorAction SilentlyContinue)) { 'missing ${tool}' }`),
  ];
  return ["powershell.exe", "-NoProfile", "-NonInteractive", "-Command", lines.join("; ")];
}

/** The sandbox has a readable folder only at its real path, and fnm, Nix and others put links on `PATH`. */
export function withRealPath(launch: Launch): Launch {
  const folders = (launch.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return { ...launch, env: { ...launch.env, PATH: [...new Set(folders.map(realPath))].join(delimiter) } };
}

/** The tools' files and folders on this machine. `morePath` is the `PATH` that Codex gives its commands, if that is known. */
export function readableTools({ path, env }: Launch, { readable }: SeatView, morePath = ""): string[] {
  const folders = [env.PATH ?? "", morePath].flatMap((list) => list.split(delimiter));
  const programs = [path, ...TOOLS.flatMap((tool) => findExecutable(tool, env) ?? [])];
  const home = realPath(homeFolder(env));
  const candidates = toolPaths({
    platform: process.platform,
    home,
    path: folders.flatMap((folder) => (folder.startsWith("/") ? realPath(folder) : [])),
    // Codex's own `rg` is not on the user's PATH, and is installed with Codex's program.
    programs: [
      ...programs,
      ...morePath
        .split(delimiter)
        .map((folder) => join(folder, "rg"))
        .filter(existsSync),
    ].map(realPath),
    developerDir: env.DEVELOPER_DIR ?? realPath("/var/db/xcode_select_link"),
    isCheckout: (folder) => existsSync(join(folder, ".git")),
  });
  const isApart = (each: string) => readable.trees.every(({ top }) => !isUnder(top, each) && !isUnder(each, top));
  // `toolPaths` went by names, and one of its folders may be a link to the home folder or into the project.
  const wanted = [...new Set(candidates.filter(existsSync).map(realPath))].filter(
    (each) => isApart(each) && !isUnder(each, home) && !readable.isDenied(each),
  );
  return wanted.filter((each) => !wanted.some((other) => other !== each && isUnder(other, each)));
}

export function trialCommand({ env }: Launch, { root, readable }: SeatView): string[] {
  const { top } = readable.trees[0];
  const outside = join(cacheFolder(env), "outside");
  if (!existsSync(outside)) writeAtomic(outside, "A seat that can read this can read outside the project.\n");
  // The copy may not have been filled yet, but it has this file from the start.
  const project = join(root, ".git/HEAD");
  // The user's own `.git` is a folder or, in a linked worktree, a file.
  const closed = [outside, join(top, ".git/HEAD"), join(top, ".git")];
  const tools = TOOLS.filter((tool) => tool === "rg" || findExecutable(tool, env));
  return trialOf(project, closed, tools);
}

export function readTrial({ stdout, stderr }: CodexConfig["trial"]) {
  const lines = stdout.split(/\r?\n/);
  const after = (word: string) =>
    lines.flatMap((line) => (line.startsWith(`${word} `) ? line.slice(word.length + 1) : []));
  const [open] = after("open");
  const missing = listOf(after("missing"));
  const text = `Codex cannot run ${missing} in its sandbox, so it may read the project less well. Install what is missing in a folder on PATH.`;
  const unreadable = lines.includes("readable")
    ? undefined
    : `it could not read a file of the project${stderr && ` (${oneLine(stderr, 160)})`}`;
  return {
    started: lines.includes("started"),
    /** Why the profile cannot be trusted. */
    fault: open === undefined ? unreadable : `it could read ${open}`,
    warnings: (missing ? [{ topic: "tools", text }] : []) satisfies Notice[],
  };
}

/** Throws if Codex's sandbox cannot run a command under any profile. Otherwise gives the `PATH` that a command has. */
export async function checkSandbox(launch: Launch, stop: AbortSignal): Promise<string> {
  const command = process.platform === "win32" ? ["cmd", "/c", "exit"] : ["/bin/sh", "-c", 'printf %s "$PATH"'];
  const args = ["sandbox", "--permission-profile=:read-only", "--", ...command];
  const { code, how, stdout, stderr } = await query(launch, args, { stop });
  if (code === 0) return stdout;
  const failure = failureFromStderr(stderr, how);
  if (failure.kind === "too-old") throw failure;
  throw new TurnFailure("blocked", failure.message || `the test ${how}`, {
    cause: "cannot take a turn, because its sandbox does not work on this machine and it could read no file",
    remedy:
      "On Linux, install bubblewrap and let it use user namespaces (Ubuntu 24.04 needs its AppArmor profile), until `codex sandbox -- true` works.",
  });
}
