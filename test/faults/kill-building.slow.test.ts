// Kills bf while a plan from a file is reviewed, checked against the code and amended, before and after its merge.
import { join } from "node:path";
import { agree, finding, say } from "../support/council.ts";
import { block } from "../support/edits.ts";
import { writeFiles } from "../support/scratch.ts";
import { judged } from "../verify/support.ts";
import { testKills } from "./kills.ts";

/** The first command leaves a process behind that only bf can end. */
const PLAN = `# Export

## Goal

Export in one piece.

## Tasks

- [ ] T1. Pin the columns.
  - Verify: \`sleep 300 & sleep 0.2\`
- [ ] T2. Read the rows.
  - Verify: \`test -f README.md\`
`;

/** From now on the seats answer by task, in several messages, however often they are asked. */
function reply({ setScript }, byTask) {
  const replies = JSON.stringify({ review: agree(), verify: agree(), ...byTask });
  setScript(`({ prompt }) => ({
    text: ["I will look.", "<tool call>", ${replies}[/Task: ([\\w-]+)/.exec(prompt)[1]]],
    delayMs: 20,
  })`);
}

function writePlan(council) {
  writeFiles(council.top, { "export.md": PLAN });
  reply(council, { review: say("One fault.", { findings: [finding("blocker")] }) });
}

const reviewAgain = (council) => reply(council, { review: say("Another.", { findings: [finding("major")] }) });

async function finalize(council) {
  const responses = [{ finding: "F1", action: "fixed" }];
  const inspect = judged({ T1: "done", T2: "done" });
  reply(council, { revise: say(block("one piece", "chunks"), { responses }), inspect });
  await council.ok("lead", "@claude");
  await council.ok("finalize");
}

function merge(council) {
  const { git, top } = council;
  git("init", "-q", "--bare", join(top, "remote.git"));
  git("remote", "add", "origin", join(top, "remote.git"));
  git("merge", "-q", "--squash", "plan/export");
  git("commit", "-qm", "Plan the export");
  git("push", "-q", "-u", "origin", "main");
}

const verify = ["verify", "T1", "T2", "--yes"];
const amending = (search, replace) => (council) => {
  reply(council, { revise: say(block(search, replace)), inspect: judged({ T1: "done", T2: "done" }) });
};

testKills(
  [
    { args: ["review", "../export.md", "@codex"], recorded: "start-review", prepare: writePlan },
    { args: ["retry", "Look again"], recorded: "retry", prepare: reviewAgain },
    { args: ["seat", "set", "@codex", "--role", "Think of the operator"] },
    { args: verify, recorded: "start-verify", prepare: finalize },
    { args: ["amend", "T2 is wrong"], recorded: "start-draft", prepare: amending("Read the", "Stream the") },
    { name: "verify, merged", args: verify, recorded: "start-verify", prepare: merge },
    {
      name: "amend, merged",
      args: ["amend", "T1 is wrong"],
      recorded: "start-draft",
      prepare: amending("Pin the", "Name the"),
    },
  ],
  {
    status: {
      stage: "finalized",
      signedOffBy: ["codex"],
      branch: "plan/export",
      tasks: [
        { id: "T1", state: "stale" },
        { id: "T2", state: "passing" },
      ],
    },
    plan: PLAN.replace("one piece", "chunks").replace("Read the", "Stream the").replace("Pin the", "Name the"),
  },
);
