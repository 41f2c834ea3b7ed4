// How soon the installed bf answers, beside Node itself and beside the last release.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { installedBin } from "../real/support/install.ts";
import { council } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { addSessions, inFormat1 } from "./fixtures.ts";
import { medians, printMachine, report, timed } from "./measure.ts";
import { RELEASE, releasedBf } from "./release.ts";

const QUERIES = ["status", "log", "show", "findings", "diff", "check", "sessions"];

test("help and queries", async () => {
  printMachine();
  const repo = council();
  const { dir, top, env, ok, git } = repo;
  // With a config file, so that reading one is measured too.
  writeFiles(dir, { ".botference/config.yml": "timeout: 10m\n" });
  addSessions(repo, ["export"], 100);
  await ok("resume", "export");
  await ok("lead", "@claude");
  await ok("draft");
  git("switch", "-q", "plan/export");
  for (const file of git("ls-files", "*/turns/*").split("\n")) {
    writeFileSync(join(dir, file), inFormat1(readFileSync(join(dir, file), "utf8")));
  }
  git("commit", "-qam", "Store the turns in format 1");
  git("switch", "-q", "main");
  // Each has a repository to itself, so that neither replaces the other's cache.
  const copy = join(top, "copy");
  cpSync(dir, copy, { recursive: true });

  const ms = (cwd, command) => async () => (await timed(command, { cwd, env })).ms;
  const [ours, released] = [join(installedBin(), "bf"), releasedBf()];
  const warm = async (runs, ...measures) => {
    await medians(1, ...measures);
    return medians(runs, ...measures);
  };
  report("bf --help / node -e 0", await warm(31, ms(dir, [ours, "--help"]), ms(dir, ["node", "-e", "0"])), 4);
  // Codex runs this after every turn, and most have no plan.
  const input = JSON.stringify({ turn_id: "1", transcript_path: join(top, "chat.jsonl") });
  const hook = (bf) => async () => (await timed([bf, "hook", "plan"], { cwd: dir, env, input })).ms;
  report(`bf hook plan / in ${RELEASE}`, await warm(31, hook(ours), hook(released)), 1.5);
  for (const query of QUERIES) {
    const times = await warm(11, ms(dir, [ours, query]), ms(copy, [released, query]));
    report(`bf ${query} / in ${RELEASE}`, times, 1.5);
  }
});
