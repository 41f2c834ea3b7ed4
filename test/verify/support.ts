import { PassThrough, Writable } from "node:stream";
import { agree, say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { talked } from "../support/talked.ts";

export const PLAN = `# Greeting

## Goal

Greet people.

## Tasks

- [ ] T1. Write the greeting in src/hello.txt.
  - Verify: \`echo T1 >> ../ran; grep -q hello src/hello.txt\`
- [ ] T2. Write the farewell in src/bye.txt.
  - Verify: \`cat src/bye.txt\`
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

/** A runner for `sh run.sh`: it runs every script in test/, like `npm test`. */
export const SUITE = { "run.sh": 'for each in test/*.sh; do sh "$each" || exit 1; done\n', "test/old.sh": "true\n" };

/** The code and the test of a feature, such as `src/a.txt` and `test/a.sh`. */
export const feature = (name, file = `src/${name}.txt`, before = "") => ({
  [file]: `${before}${name}\n`,
  [`test/${name}.sh`]: `grep -qsx ${name} ${file} || { echo "${name} is missing"; exit 1; }\n`,
});

/** A merged plan, from rows of `[title, command]`. `verify` runs `bf verify` with no seat, and gives its JSON. */
export async function building(rows, files = {}, beforeMerge = undefined) {
  const tasks = rows.map(([title, command], at) => `- [ ] T${at + 1}. ${title}\n  - Verify: \`${command}\`\n`);
  const plan = `# Features\n\n## Goal\n\nAdd them.\n\n## Tasks\n\n${tasks.join("")}`;
  const room = await talked({ claude: [say(plan)] }, { files: { "README.md": "# Sample\n", ...SUITE, ...files } });
  await room.ok("draft", "1");
  await room.ok("finalize");
  await beforeMerge?.(room);
  room.squash();
  const verify = async (...args) => {
    const { stdout, stderr, exit } = await room.bf("verify", "--yes", "--no-review", "--json", ...args);
    if (stdout === "") throw new Error(stderr);
    return { ...JSON.parse(stdout), exit, stderr };
  };
  return {
    ...room,
    verify,
    write: (...files) => writeFiles(room.dir, Object.assign({}, ...files)),
    tick: (...ids) => {
      for (const id of ids) room.edit(room.committed, `[ ] ${id}`, `[x] ${id}`);
    },
    states: async () => (await statesOf(room.bf)).map((line) => line.split(" ")[1]),
  };
}

/** From the JSON of `bf verify`: each task as `T2 verified proven T1`, with its proof and who shares that. */
export const proofsOf = ({ tasks }) =>
  tasks.map(({ id, state, evidence, proof = evidence?.proof }) =>
    [id, state, proof?.result, ...(proof?.together ?? [])].filter(Boolean).join(" "),
  );
