// The process: its streams, signals and exit code. Everything below takes these as arguments.
import { runCli } from "./commands/cli.ts";
import { processJob } from "./ui/job.ts";
import { processStreams } from "./ui/stdio.ts";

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

/** If it has been deleted, the commands that need it say so. */
function workingFolder(): string {
  try {
    return process.cwd();
  } catch {
    return process.env.PWD ?? "/";
  }
}
