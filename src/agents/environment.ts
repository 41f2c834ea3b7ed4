import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import which from "which";
import { bashBesideGit, isWindowsPath } from "../base/windows.ts";
import { SEAT_VARIABLE } from "./agent.ts";

/**
 * The variables that a git hook or an outer coding agent sets for its children, such as `GIT_DIR` and `CLAUDECODE`.
 * A seat that inherited them would open the hook's repository, or take itself for part of the outer chat.
 */
const OUTER_RUN = new RegExp(
  `^(${[
    "GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|NAMESPACE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES)",
    "GIT_(QUARANTINE_PATH|IMPLICIT_WORK_TREE|SHALLOW_FILE|GRAFT_FILE|CONFIG_PARAMETERS|[A-Z]+_PATHSPECS)",
    "AI_AGENT|CLAUDECODE|CLAUDE_(PID|EFFORT|PROJECT_DIR|ENV_FILE|AGENT_SDK_VERSION)",
    "CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SSE_PORT|SESSION_ID|SESSION_ATTENDED|(CHILD|MESSAGING|STARTER)_.*)",
    // A host such as Claude Desktop lends its login to its own child alone. With these, a seat would ignore the stored one.
    "CLAUDE_CODE_(PROVIDER_MANAGED_BY_HOST|HOST_(AUTH_.*|CREDS_FILE|GATEWAY_LINEAGE)|SDK_HAS_.*|.*_FILE_DESCRIPTOR)",
    "CLAUDE_CODE_(SIMPLE|SAFE_MODE|SKIP_PROMPT_HISTORY)",
    "CODEX_(SANDBOX.*|THREAD_ID|SESSION_ID|TOOL_CALL_.*|CI|VERSION|PERMISSION_PROFILE|INTERNAL_ORIGINATOR_OVERRIDE)",
    "GEMINI_CLI|OPENCODE(_PID)?",
  ].join("|")})$`,
);

export function childEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(env)
    .filter(([name]) => !OUTER_RUN.test(name))
    // Windows ignores the letter case of a variable's name, but this copy does not.
    .map(([name, value]) => [name === "Path" && isWindowsPath(value ?? "") ? "PATH" : name, value]);
  // The CLIs run `git status` themselves, which may otherwise rewrite the user's index.
  return { ...Object.fromEntries(kept), GIT_OPTIONAL_LOCKS: "0", [SEAT_VARIABLE]: "1" };
}

/** A relative folder in PATH is passed over: it would let the repository supply the executable. */
export function findExecutable(command: string, env: NodeJS.ProcessEnv): string | undefined {
  const folders = isAbsolute(command) ? [""] : (env.PATH ?? env.Path ?? "").split(delimiter).filter(isAbsolute);
  for (const folder of folders) {
    const found = which.sync(join(folder, command), { nothrow: true, pathExt: env.PATHEXT });
    if (found) return found;
  }
  return undefined;
}

/** The shell for bf's own scripts. Windows has no `/bin/sh`, but Git brings a bash. */
export function systemShell(env: NodeJS.ProcessEnv): string {
  const git = findExecutable("git", env) ?? "";
  return (isWindowsPath(git) && bashBesideGit(git).find(existsSync)) || "/bin/sh";
}

/** The shell for a plan's commands: bash, else sh, if there is either. On Windows, a `bash` on PATH may only start WSL. */
export function findShell(env: NodeJS.ProcessEnv): string | undefined {
  const system = systemShell(env);
  return isWindowsPath(system) ? system : (findExecutable("bash", env) ?? findExecutable(system, env));
}

export function homeFolder(env: NodeJS.ProcessEnv): string {
  return env.HOME || env.USERPROFILE || homedir();
}

/** `~/keys` as an absolute path. Any other path stays as it is. */
export function expandHome(path: string, env: NodeJS.ProcessEnv): string {
  return path.replace(/^~(?=[\\/]|$)/, () => homeFolder(env));
}

/** A CLI's own folder: the one that `variable` names, else `folder` in the user's home. */
export function configFolder(env: NodeJS.ProcessEnv, variable: string, folder: string): string {
  return env[variable] || join(homeFolder(env), folder);
}

/** bf's own folder under an XDG variable, or under `fallback` in the home folder. A relative path would lead into the repository. */
export function ownFolder(env: NodeJS.ProcessEnv, variable: `XDG_${string}_HOME`, fallback: string): string {
  const chosen = env[variable] ?? "";
  return join(isAbsolute(chosen) ? chosen : join(homeFolder(env), fallback), "botference");
}

/** Holds the copies that seats read, and the folders that Gemini CLI and opencode are started in. */
export const cacheFolder = (env: NodeJS.ProcessEnv) => join(ownFolder(env, "XDG_CACHE_HOME", ".cache"), "seats");
