// Looking back over 500 merged sessions.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { encodeEntry } from "../../src/transcript/codec.ts";
import { entryPath, PLAN_FILE, sessionFolder } from "../../src/transcript/entry.ts";
import { planHash } from "../../src/transcript/plan-hash.ts";
import { installedBin } from "../real/support/install.ts";
import { council } from "../support/council.ts";
import { fastImport, inFormat1, WORDS } from "./fixtures.ts";
import { medians, print, report, timed } from "./measure.ts";
import { RELEASE, releasedBf } from "./release.ts";

const SESSIONS = 500;
const SAMPLE = readFileSync(new URL("../support/sample-replies/05-claude-draft.md", import.meta.url), "utf8");
const VOCABULARY = SAMPLE.match(/[a-z]+/g);

/** Each has a plan of real size, 12 cited files, 2 rulings, 6 decisions and a waived finding. */
function sessionFiles(n) {
  const subject = `widget${n}x`;
  const words = (at, count) =>
    VOCABULARY.slice((n * 37 + at * 53) % (VOCABULARY.length - 40))
      .slice(0, count)
      .join(" ");
  const idOf = (seq) => `s${String(n).padStart(5, "0")}entry${seq}`;
  const paths = [
    `src/${subject}.ts`,
    ...Array.from({ length: 11 }, (_, at) => `src/part/file${(n * 7 + at) % 900}.ts`),
  ];
  const body = `# The ${subject}\n\nChange ${paths.join(", ")}.\n\n${SAMPLE.slice(0, 8000)}\n`;
  const plan = planHash(body);
  const decisions = [0, 1, 2, 3, 4, 5].map((at) => ({
    choice: `${words(at, 12)} ${at}`,
    why: words(at + 9, 15),
    rejected: [words(at + 20, 5)],
  }));
  const seats = ["claude", "codex"];
  const entries = [
    {
      kind: "session",
      session: idOf(0),
      title: `Plan the ${subject}`,
      seats: seats.map((name) => ({ name, agent: name })),
      body: "",
    },
    { kind: "message", to: seats, budget: { turns: 6, tokens: 8000 }, body: WORDS },
    { kind: "ruling", body: `The ${subject} ${words(30, 20)}` },
    { kind: "ruling", body: words(31, 20) },
    { kind: "draft", by: "claude", plan, cites: paths.map((path) => ({ path })), decisions, body },
    {
      kind: "review",
      by: "codex",
      plan,
      findings: [{ severity: "major", title: words(32, 8), detail: words(33, 30) }],
      body: "",
    },
    { kind: "waiver", finding: `${idOf(6)}#1`, body: words(34, 10) },
  ].map((content, at) => ({
    id: idOf(at + 1),
    seq: at + 1,
    thread: idOf(at + 1),
    by: "user",
    at: new Date(1.7e12 + n * 1e6).toISOString(),
    ...content,
  }));
  const folder = sessionFolder(`plan-${n}`);
  return [
    ...entries.map((entry) => [`${folder}/${entryPath(entry)}`, inFormat1(encodeEntry(entry))]),
    [`${folder}/${PLAN_FILE}`, body],
    [paths[0], "one\ntwo\n"],
  ];
}

test("bf why", async () => {
  const repo = council();
  const { dir, env, git } = repo;
  const commits = Array.from({ length: SESSIONS }, (_, n) => ({
    branch: "main",
    message: `Plan ${n}`,
    files: sessionFiles(n),
  }));
  fastImport(repo, commits);
  git("reset", "-q", "--hard");

  // Each has a repository to itself, so that neither replaces the other's cache.
  const copy = join(repo.top, "copy");
  cpSync(dir, copy, { recursive: true });

  const ours = (query) => timed([join(installedBin(), "bf"), "why", query], { cwd: dir, env });
  const released = (query) => timed([releasedBf(), "why", query], { cwd: copy, env });
  const first = await ours("widget7x");
  expect(first.stdout).toContain("plan-7 ");
  print(`The first search of ${SESSIONS} merged sessions, with no cache, took ${first.ms.toFixed(0)} ms.`);
  expect((await released("widget7x")).stdout).toContain("plan-7 ");
  for (const query of ["src/widget7x.ts", "src/widget7x.ts:2", "retry budget"]) {
    const times = await medians(7, ...[ours, released].map((why) => async () => (await why(query)).ms));
    report(`bf why ${query} / in ${RELEASE}`, times, 1.5);
  }
});
