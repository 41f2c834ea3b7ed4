// Looking back over 500 merged sessions.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { encodeEntry } from "../../src/transcript/codec.ts";
import { entryPath, PLAN_FILE, sessionFolder } from "../../src/transcript/entry.ts";
import { planHash } from "../../src/transcript/plan-hash.ts";
import { realAgents } from "../real/support/agents.ts";
import { installedBin } from "../real/support/install.ts";
import { agree, council } from "../support/council.ts";
import { fakeClis } from "../support/fake-cli.ts";
import { fastImport, WORDS } from "./fixtures.ts";
import { medians, print, reportExtra, timed } from "./measure.ts";

const SESSIONS = 500;
const QUESTION = "Should the widget7x in src/widget7x.ts keep a count of its retries?";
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
    ...entries.map((entry) => [`${folder}/${entryPath(entry)}`, encodeEntry(entry)]),
    [`${folder}/${PLAN_FILE}`, body],
    [paths[0], "one\ntwo\n"],
  ];
}

test("bf why and precedent", async () => {
  const repo = council();
  const { dir, env, git } = repo;
  const commits = Array.from({ length: SESSIONS }, (_, n) => ({
    branch: "main",
    message: `Plan ${n}`,
    files: sessionFiles(n),
  }));
  fastImport(repo, commits);
  git("reset", "-q", "--hard");

  const why = (query) => timed([join(installedBin(), "bf"), "why", query], { cwd: dir, env });
  const first = await why("widget7x");
  expect(first.stdout).toContain("plan-7 ");
  print(`${`bf why, first run with ${SESSIONS} merged sessions`.padEnd(58)} ${first.ms.toFixed(0)} ms`);
  for (const query of ["src/widget7x.ts", "src/widget7x.ts:2", "retry budget"]) {
    const [ms] = await medians(5, async () => (await why(query)).ms);
    print(`${`bf why ${query}, cached`.padEnd(58)} ${ms.toFixed(0)} ms  goal 500 ms ${ms <= 500 ? "met" : "MISSED"}`);
  }

  /** Each ask is the first of its session. `sent` gives the last prompt. */
  function asks(env, sent) {
    const bf = (...args) => timed([join(installedBin(), "bf"), ...args], { cwd: dir, env });
    const ask = (flag) => async () => {
      await bf("new");
      const { ms } = await bf("ask", "@claude", flag, QUESTION);
      expect(sent().includes("plan-7,")).toBe(flag === "--precedent");
      return ms;
    };
    return medians(41, ask("--precedent"), ask("--no-precedent"));
  }
  const real = await realAgents(() => agree());
  const withClaude = await asks(real.env, () => real.server.requests.at(-1).lastUserText);
  reportExtra("bf ask with precedent - without", withClaude, 100);
  // This seat ends before the question is committed, so the commit of the precedent is waited for as well.
  const fakes = fakeClis(`() => ${JSON.stringify(agree())}`, { env });
  reportExtra("the same with a fake CLI", await asks(fakes.env, () => fakes.calls().at(-1).prompt), 100);
});
