import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { agree, bfIn, council, finding, planText, say } from "./council.ts";
import { gitIn, writeFiles } from "./scratch.ts";

export const objects = (...findings) => say("I object.", { findings });
export const blocker = (title = "Loses rows") => finding("blocker", title);
export const disputes = (label = "F1", why = "It cannot happen.") =>
  say("The plan stands.", { responses: [{ finding: label, action: "disputed", why }] });

/** A session with one answered question, in which claude will write and codex review. */
export async function talked(script = {}, options = {}) {
  const room = council({}, options);
  await room.ok("ask", "How should exports work?");
  Object.assign(room.script, script);
  const { session, branch } = await room.json("status");
  const findings = async () => (await room.json("findings")).findings.map(({ id, state }) => `${id} ${state}`);
  const commit = (subject, files) => {
    writeFiles(room.dir, files);
    room.git("add", "-A");
    room.git("commit", "-qm", subject);
  };
  const edit = (path, from, to) => {
    const file = join(room.dir, path);
    writeFileSync(file, readFileSync(file, "utf8").replace(from, to));
  };
  const [workingCopy, committed] = ["local", "sessions"].map(
    (folder) => `.botference/${folder}/${session}/implementation-plan.md`,
  );
  const squash = () => {
    room.git("merge", "-q", "--squash", branch);
    room.git("commit", "-qm", "Add the plan");
  };
  return { ...room, session, branch, findings, commit, edit, workingCopy, committed, squash };
}

export const SOURCE = { "src/export.ts": "one\ntwo\nthree\n", "README.md": "# Sample\n" };

/** A signed-off plan whose approach, on line 9, is `approach`. `before` runs first. */
export async function planned(approach = "Change src/export.ts:2.", { files = SOURCE, before = (_) => {} } = {}) {
  const room = await talked({ claude: [say(planText(approach))], codex: [agree()] }, { files });
  before(room);
  await room.ok("draft");
  return room;
}

/** A clone as CI has it: no git identity, no CLI and no local state. */
export function cloneOf({ top, dir, env }, flags = [], variables = {}) {
  const bare = { PATH: env.PATH, HOME: join(top, "nobody"), GIT_CONFIG_NOSYSTEM: "1", ...variables };
  const folder = join(top, `clone${[...flags, ...Object.values(variables)].join("").replace(/\W/g, "")}`);
  gitIn(top, bare)("clone", "-q", ...flags, `file://${dir}`, folder);
  return { dir: folder, git: gitIn(folder, bare), bf: bfIn(folder, bare, new Map()) };
}

/** What `bf check --json` finds, as `line severity rule`. */
export async function problemsOf(bf, ...args) {
  const { stdout, stderr } = await bf("check", "--json", ...args);
  if (stdout === "") throw new Error(stderr);
  return JSON.parse(stdout).problems.map(({ line, severity, rule }) => `${line} ${severity} ${rule}`);
}
