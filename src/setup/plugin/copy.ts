// The CLIs are given a copy of the plugin, since the package's own folder may move when bf is upgraded.

import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { ownCodexConfig } from "../../agents/codex/config.ts";
import { childEnvironment, findExecutable, ownFolder } from "../../agents/environment.ts";
import { object, strings } from "../../agents/json.ts";
import { query } from "../../agents/process.ts";
import { realPath } from "../../base/paths.ts";
import { shellWord } from "../../base/text.ts";
import { powerShellWord } from "../../base/windows.ts";

const PLUGIN = "src/plugin";
/** The variables by which a seat's CLI finds its provider. */
const PROVIDER_VARIABLE = /^(ANTHROPIC|CLAUDE_CODE|AWS|AZURE|GOOGLE|VERTEX|GEMINI|OPENAI|OPENCODE)_/;

export const copyFolder = (env: NodeJS.ProcessEnv) =>
  join(ownFolder(env, "XDG_DATA_HOME", ".local/share"), "marketplace");

/**
 * The command with which the plugin starts bf. Plain `bf` is best, since it still works after an upgrade. If the `bf`
 * on the PATH is another version, or there is none, this gives Node's path and the launcher's instead.
 */
export async function commandFor(env: NodeJS.ProcessEnv, packageRoot: string): Promise<[string, ...string[]]> {
  const launcher = join(packageRoot, "bin/bf.js");
  const { version } = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8"));
  const path = findExecutable("bf", env);
  // npx and npm scripts put such a folder on the PATH for one run only.
  if (path === undefined || path.includes(`node_modules${sep}.bin`)) return [process.execPath, launcher];
  if (realPath(path) === realPath(launcher)) return ["bf"];
  // Some package managers install a script that starts the launcher.
  const { stdout } = await query({ path, env, cwd: packageRoot }, ["--version"]);
  return stdout.trim() === version ? ["bf"] : [process.execPath, launcher];
}

/** Codex passes an MCP server only the variables that it names. These are the ones that this user's seats may need. */
export function providerVariables(env: NodeJS.ProcessEnv): string[] {
  const named = Object.values(object(ownCodexConfig(env).model_providers))
    .map(object)
    .flatMap(({ env_key, env_http_headers }) => strings([env_key, ...Object.values(object(env_http_headers))]));
  return [...named, ...Object.keys(childEnvironment(env)).filter((name) => PROVIDER_VARIABLE.test(name))];
}

/** Copies the plugin to `folder`, with `command` in place of `bf`, and `variables` passed on to its MCP server. */
export function writeCopy(packageRoot: string, folder: string, command: string[], variables: string[]): void {
  rmSync(folder, { recursive: true, force: true });
  for (const part of [".claude-plugin", PLUGIN])
    cpSync(join(packageRoot, part), join(folder, part), { recursive: true });
  const rewrite = (file: string, change: (key: string, value: unknown) => unknown) => {
    const path = join(folder, PLUGIN, file);
    writeFileSync(path, `${JSON.stringify(JSON.parse(readFileSync(path, "utf8"), change), null, 2)}\n`);
  };
  rewrite(".mcp.json", (key, value) => {
    if (key === "command") return command[0];
    if (key === "args") return [...command.slice(1), ...strings(value)];
    return key === "env_vars" ? [...new Set([...strings(value), ...variables])] : value;
  });
  const inShell = command.map(shellWord).join(" ");
  const inPowerShell = command.map(powerShellWord).join(" ");
  for (const file of ["hooks/hooks.json", "hooks/codex.json"]) {
    rewrite(file, (key, value) => {
      if (key === "commandWindows") return String(value).replace("bf", () => inPowerShell);
      return key === "command" ? String(value).replace(/^bf/, () => inShell) : value;
    });
  }
}
