// The process: its streams, signals and exit code. Everything below takes these as arguments.

import { HISTORY_FLAG } from "./agents/agent.ts";
import { runCli } from "./commands/cli.ts";
import { processJob } from "./terminal/job.ts";
import { processStreams } from "./terminal/stdio.ts";

/** `bin/bf.js` calls this. */
export async function start({ packageRoot, version }: { packageRoot: string; version: string }): Promise<void> {
  const argv = process.argv.slice(2);
  // Not a command: a seat's CLI starts bf this way, as the MCP server that gives the seat git history.
  if (argv[0] === HISTORY_FLAG) return (await import("./mcp/history.ts")).start({ version });
  process.exitCode = await runCli(argv, {
    ...processStreams(),
    ...processJob(),
    env: process.env,
    cwd: workingFolder(),
    packageRoot,
    version,
  });
}

/** `process.cwd()` throws if the folder has been deleted. `bf --help` works all the same, and other commands say so. */
function workingFolder(): string {
  try {
    return process.cwd();
  } catch {
    return process.env.PWD ?? "/";
  }
}
