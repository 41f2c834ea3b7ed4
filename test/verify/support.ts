import { PassThrough, Writable } from "node:stream";
import { talked } from "../council/record/support.ts";
import { agree, say } from "../support/council.ts";

export const PLAN = `# Greeting

## Goal

Greet people.

## Tasks

- [ ] T1. Write the greeting in src/hello.txt.
  - Verify: \`echo T1 >> ../ran; grep -q hello src/hello.txt\`
- [ ] T2. Write the farewell in src/bye.txt.
  - Verify: \`cat src/bye.txt\` (it must exist)
  - Depends: T1
- [ ] T3. Describe both in README.md.
  - Verify: reading it, \`touch prose-ran\` is not needed.
  - Depends: T2
- [ ] T4. Keep the greeting.
  - Verify: \`echo T1 >> ../ran; grep -q hello src/hello.txt\`
`;

/** The seat's answer, from `{ T1: "done" }`. */
export const judged = (verdicts, footer = {}) =>
  agree("I read it.", {
    tasks: Object.entries(verdicts).map(([task, verdict]) => ({ task, verdict, at: "README.md:1", why: "I looked." })),
    ...footer,
  });

/** The states that `bf tasks` gives, as `T1 todo`. */
export async function statesOf(bf) {
  const { stdout, stderr } = await bf("tasks", "--json");
  if (stdout === "") throw new Error(stderr);
  return JSON.parse(stdout).tasks.map(({ id, state }) => `${id} ${state}`);
}

/** A finalized plan; or with `reviews`, a draft and what codex says of it. */
export async function finalized(plan = PLAN, reviews = []) {
  const room = await talked({ claude: [say(plan)], codex: reviews }, { files: { "README.md": "# Sample\n" } });
  await room.ok("draft", reviews.length > 0 ? "0" : "1");
  await room.ok(reviews.length > 0 ? "review" : "finalize");
  return room;
}

/** A host with a terminal, at which the user gives `answer` to a question. `shown()` is all that they saw. */
export function terminal(answer) {
  let shown = "";
  const stdin = Object.assign(new PassThrough(), { isTTY: true });
  const stderr = new Writable({
    write(chunk, _, done) {
      shown += chunk;
      if (String(chunk).includes("[y/N]")) setImmediate(() => stdin.write(`${answer}\n`));
      done();
    },
  });
  return { host: { stdin, stderr: Object.assign(stderr, { isTTY: true, columns: 200 }) }, shown: () => shown };
}
