// The sample session's revisions with the real CLIs: as edits here, and as whole documents in the last release.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { diffLines } from "diff";
import { expect, test } from "vitest";
import { realAgents } from "../real/support/agents.ts";
import { installedBin } from "../real/support/install.ts";
import { agree } from "../support/council.ts";
import * as sample from "../support/sample-session.ts";
import { scratchRepo } from "../support/scratch.ts";
import { elapsed, printMachine, report, timed } from "./measure.ts";
import { RELEASE, releasedBf } from "./release.ts";

const { reply, footerOf, planOf, REVISIONS, RULINGS } = sample;
/** About 200 tokens a second. The slower a model writes, the more edits save. */
const BYTES_A_SECOND = 800;
const bytesOf = (texts) => Buffer.byteLength(texts.join(""));

/** Runs the session, with `revision(number)` as the lead's reply for each revision. */
async function run(bin, revision) {
  const signOff = agree("The changes hold.");
  // The release refuses "fixed" with no text, and would pay for another turn.
  const noChange = reply(9).replace('"fixed"', '"acknowledged"');
  const script = {
    claude: [reply(1), reply(3), reply(5), revision(7), noChange, revision(10), revision(11)],
    codex: [reply(2), reply(4), reply(6), reply(8), signOff, signOff, signOff],
  };
  const calls = [];
  let isTimed = false;
  const { env } = await realAgents(({ agent, lastUserText: prompt }) => {
    const text = script[agent].shift();
    calls.push({ prompt, text });
    return { text, delayMs: isTimed ? (bytesOf([text]) / BYTES_A_SECOND) * 1000 : 0 };
  });
  const cwd = scratchRepo({ files: sample.CITED }).dir;
  const bf = (...args) => timed([bin, ...args], { cwd, env });
  await bf("ask", "@all", sample.QUESTION);
  await bf("decide", RULINGS[0]);
  const { session } = JSON.parse((await bf("status", "--json")).stdout);
  const copy = join(cwd, ".botference/local", session, "implementation-plan.md");

  isTimed = true;
  const ms = await elapsed(async () => {
    await bf("draft");
    writeFileSync(copy, sample.handEdited(readFileSync(copy, "utf8")));
    await bf("draft");
    for (const ruling of RULINGS.slice(1)) {
      await bf("decide", ruling);
      await bf("draft");
    }
  });
  expect([script, readFileSync(copy, "utf8")]).toEqual([{ claude: [], codex: [] }, planOf(11)]);
  // The first draft and its review are the same work in both.
  const sent = calls.slice(calls.findIndex(({ text }) => text === revision(7))).map(({ prompt }) => prompt);
  const sentForRevisions = bytesOf(sent.toSpliced(2, 2));
  return { ms, sent: bytesOf(sent), sentForRevisions, written: bytesOf(REVISIONS.map(([number]) => revision(number))) };
}

test("revisions as edits", async () => {
  printMachine();
  const ours = await run(join(installedBin(), "bf"), (number) => sample.editsOf(number) + footerOf(number));
  const theirs = await run(releasedBf(), reply);
  const both = (key) => [ours[key], theirs[key]];
  const footers = bytesOf(REVISIONS.map(([number]) => footerOf(number)));
  const wholeLines = bytesOf(REVISIONS.map(([number, before]) => sample.wholeLineEdits(before, planOf(number))));
  const diffs = REVISIONS.flatMap(([number, before]) => diffLines(before, planOf(number)));
  const changed = bytesOf(diffs.filter(({ added, removed }) => added || removed).map(({ value }) => value));
  report(`the lead's 3 revisions, with footers / ${RELEASE}`, both("written"), 0.25, "bytes");
  report("  if every SEARCH quoted whole lines", [wholeLines + footers, theirs.written], 0.25, "bytes");
  report("    of which the changed lines, old and new", [changed, theirs.written], undefined, "bytes");
  report("    markers, and lines that place an insertion", [wholeLines - changed, theirs.written], undefined, "bytes");
  report("    footers, which are the same in both", [footers, theirs.written], undefined, "bytes");
  report(`prompts, from the first revision on / ${RELEASE}`, both("sent"), 0.6, "bytes");
  report("  without the two turns on the hand edit", both("sentForRevisions"), 0.6, "bytes");
  report(`first draft to last sign-off, at ${BYTES_A_SECOND} bytes/s / ${RELEASE}`, both("ms"));
});
