import { agree, council, planText, say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";

export const CODE = Array.from({ length: 12 }, (_, n) => `export const line${n + 1} = ${n};\n`).join("");
export const FILES = {
  "README.md": "# Sample\n",
  "src/export.ts": CODE,
  "src/rows.ts": "rows\n",
  "src/login.ts": "login\n",
};
export const RULING = "Never load the whole table into memory.";
export const CHUNKS = { choice: "Read by primary key", why: "Offsets drift", rejected: ["Database cursors"] };

/** A repository with one finalized plan, not yet merged: a ruling, a decision, a dispute and a waived finding. */
export async function exportPlanned(plan = planText("Change src/export.ts:2 and src/rows.ts:1.")) {
  const findings = [
    { severity: "major", title: "Wide rows", detail: "A row in src/rows.ts may be huge." },
    { severity: "minor", title: "No progress bar" },
  ];
  const responses = ["F1", "F2"].map((finding) => ({ finding, action: "disputed", why: "Not now." }));
  const room = council(
    {
      claude: [agree(), say(plan, { decisions: [CHUNKS] }), say("It stands.", { responses })],
      codex: [agree(), say("I object.", { findings })],
    },
    { files: FILES },
  );
  const { ok, json, git, dir } = room;
  await ok("ask", "How should exports work?");
  await ok("decide", RULING);
  await ok("draft", "1");
  await ok("waive", "F1", "Rows are capped at 1 MB.");
  const { session } = await json("status");
  const commit = (subject, files = {}) => {
    writeFiles(dir, files);
    git("add", "-A");
    git("commit", "-qm", subject);
  };
  /** Squashes the current session into main. */
  const merge = async () => {
    git("merge", "-q", "--squash", (await json("status")).branch);
    commit("Add a plan");
  };
  const why = async (...args) => (await json("why", ...args)).records.map(({ id, state }) => `${id} ${state}`);
  return { ...room, session, commit, merge, why };
}
