import { join } from "node:path";
import { expect } from "vitest";
import { PACKAGE_ROOT, planText, shortcuts } from "../support/council.ts";
import { fakeClis } from "../support/fake-cli.ts";
import { startProcess } from "../support/process.ts";
import { scratchRepo } from "../support/scratch.ts";

/**
 * Seats whose words depend only on what they are asked, so that a run that was disturbed can be compared with one that
 * was not. With `EXCLUSIVE_CHATS` set, one fails if another turn has its native chat open.
 */
const SCRIPT = `async (turn) => {
  const fs = await import("node:fs");
  const [, seat, task] = /You are @(\\w+)\\. Task: ([\\w-]+)/.exec(turn.prompt);
  const say = (text, footer) => text + "\\n\\n" + JSON.stringify({ status: "continuing", ...footer });
  const plan = ${JSON.stringify(planText("APPROACH"))};
  const waiting = /wait for your answer: (.*)\\./.exec(turn.prompt)?.[1] ?? "F1";
  const responses = waiting.split(", ").map((finding) => ({ finding, action: "fixed" }));
  const replies = {
    opening: say("Opening by " + seat, { next: "@codex" }),
    answer: say("Answer by " + seat, { status: "converged" }),
    debate: say("Debate by " + seat, { status: "converged", next: "@claude", writer: "@codex" }),
    draft: say(plan.replace("APPROACH", "First.")),
    review: say("One fault.", { findings: [{ severity: "blocker", title: "A fault" }] }),
    revise: say(plan.replace("APPROACH", "Mended " + waiting + "."), { responses }),
    verify: say("Good.", { status: "converged" }),
  };
  const marker = turn.env.HOME + "/open-" + turn.id;
  if (turn.env.EXCLUSIVE_CHATS) {
    fs.mkdirSync(marker);
    await turn.sleep(30);
    fs.rmdirSync(marker);
  }
  return { text: replies[task] ?? say("Agreed by " + seat, { status: "converged" }), delayMs: 20 };
}`;

/** `bf` as a process of its own, with the fake CLIs, in a fresh repository. */
export function processCouncil(more = {}) {
  const repo = scratchRepo();
  const { env, calls, setScript } = fakeClis(SCRIPT, { env: { ...repo.env, ...more } });
  const start = (...args) =>
    startProcess(process.execPath, [join(PACKAGE_ROOT, "bin/bf.js"), ...args], { cwd: repo.dir, env });
  return { ...repo, ...shortcuts((...args) => start(...args).done, repo.git), start, env, calls, setScript };
}

/** Unreachable objects are what any interrupted git command leaves, and no damage. */
export function expectSound(git) {
  expect(git("fsck", "--strict", "--no-dangling")).toBe("");
}
