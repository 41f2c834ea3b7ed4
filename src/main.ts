// The process: its streams, signals and exit code. Everything below takes these as arguments.
import { fstatSync, writeSync } from "node:fs";
import { instantAnswer } from "./commands/overview.ts";

export async function start({ packageRoot, version }: { packageRoot: string; version: string }): Promise<void> {
  const argv = process.argv.slice(2);
  const answer = instantAnswer(argv, version, fstatSync(1).isCharacterDevice() ? process.stdout.columns : undefined);
  if (answer !== undefined) {
    try {
      writeSync(1, answer);
      return;
    } catch {
      // A full or closed pipe: the stream below knows how to wait, and when to give up.
    }
  }

  const { job, signal } = (await import("./ui/job.ts")).processJob();
  // `bf ask | head` must not cost the user a turn.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

  const { runCli } = await import("./commands/cli.ts");
  process.exitCode = await runCli(argv, {
    stdin: process.stdin,
    stdout: process.stdout,
    stderr: process.stderr,
    env: process.env,
    cwd: workingFolder(),
    packageRoot,
    version,
    signal,
    job,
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
