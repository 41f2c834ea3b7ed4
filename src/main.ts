// The process: its streams, signals and exit code. Everything below takes these as arguments.

import { runCli } from "./commands/cli.ts";
import { VERBS } from "./commands/table.ts";
import { processJob } from "./terminal/job.ts";
import { processStreams } from "./terminal/stdio.ts";

/** `bin/bf.js` calls this. */
export async function start({ packageRoot, version }: { packageRoot: string; version: string }): Promise<void> {
  process.exitCode = await runCli(process.argv.slice(2), {
    ...processStreams(),
    ...processJob(),
    env: process.env,
    cwd: workingFolder(),
    packageRoot,
    version,
  });
}

/** Loads every command, and runs none. `bin/bundle.js` calls this once, before it saves V8's compiled code. */
export async function loadModules(): Promise<void> {
  const commands = VERBS.map(({ load }) => load());
  await Promise.all([import("./commands/parse.ts"), import("./session/with-context.ts"), ...commands]);
}

/** `process.cwd()` throws if the folder has been deleted. `bf --help` works all the same, and other commands say so. */
function workingFolder(): string {
  try {
    return process.cwd();
  } catch {
    return process.env.PWD ?? "/";
  }
}
