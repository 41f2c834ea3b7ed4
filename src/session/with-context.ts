import { statSync } from "node:fs";
import { nativeAgents } from "../agents/registry.ts";
import { blameSandbox, blamingSandbox, sandboxOf } from "../agents/sandbox.ts";
import { asBfError, BfError } from "../base/errors.ts";
import { loadConfig } from "../config/load.ts";
import { Repo } from "../git/repo.ts";
import type { Context, ContextOptions } from "./context.ts";

/**
 * Opens the repository, reads the config, calls `feature`, and lets go of the repository: for example,
 * `withContext(options, draft, 2)`. Calls may overlap. Whatever fails is thrown as a `BfError`.
 */
export async function withContext<Input extends unknown[], Result>(
  options: ContextOptions,
  feature: (context: Context, ...input: Input) => Result | Promise<Result>,
  ...input: Input
): Promise<Result> {
  let repo: Repo | undefined;
  try {
    options.reach?.folders.forEach(checkFolder);
    repo = await Repo.open(options.cwd, options.env);
    if (options.lendTerminal) repo.lend = options.lendTerminal;
    return await feature(await contextIn(repo, options), ...input);
  } catch (error) {
    throw blameSandbox(asBfError(error), options.env);
  } finally {
    repo?.close();
  }
}

async function contextIn(repo: Repo, options: ContextOptions): Promise<Context> {
  const { cwd, env, packageRoot, parts, wanted, warn = () => {}, userIsWaiting = () => false } = options;
  const config = await loadConfig({ root: repo.root, env });
  repo.commitRules = config.commitRules;
  let sandbox = sandboxOf(env);
  return {
    cwd,
    env,
    packageRoot,
    parts,
    repo,
    config,
    wanted,
    agents: blamingSandbox(options.agents ?? nativeAgents({ env, executables: config.executables }), env),
    reach: options.reach ?? { folders: [], web: false },
    signal: options.signal ?? new AbortController().signal,
    warn,
    userIsWaiting,
    emit(event) {
      // A seat with no network may retry for minutes before it fails. It is still tried: a sandbox can be set to allow it.
      if (event.type === "turn-start" && sandbox) {
        warn(sandbox.message);
        sandbox = undefined;
      }
      options.emit?.(event);
    },
  };
}

function checkFolder(path: string): void {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  throw new BfError("no-folder", `There is no folder ${path}.`, {
    hint: "--add-dir takes a folder. Attach a single file with --file.",
  });
}
