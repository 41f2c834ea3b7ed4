// Whether the code that a result was about is still in the working tree. It goes by each file's content, never by commits.
import type { CommandRun, FileContent, Unproven } from "../transcript/entry.ts";

/** Gives the content id of each named file that the working tree has. `likelyPaths` may save it a search. */
export type Checkout = (names: string[], likelyPaths: string[]) => Map<string, string>;

/** `gone`: the task's code is deleted, or is as it was before the work. */
export type Fate = "here" | "changed" | "gone";

/** `now` has the working tree's content ids, and `history` the files of every first result of the plan. */
export interface Tree {
  now: Map<string, string>;
  history: FileContent[];
}

export function fateOf(contents: FileContent[], tree: Tree): Fate {
  const own = contents.filter(({ role }) => role !== "other");
  if (own.every(({ file, after }) => tree.now.get(file) === after)) return "here";
  const work = own.filter(({ role }) => role === "work");
  return work.length > 0 && work.every((content) => isGone(content, tree)) ? "gone" : "changed";
}

/** Whether some of the task's code or tests is gone, as after a `git revert`. What was proven with them no longer holds. */
export function isPartlyGone(contents: FileContent[], tree: Tree): boolean {
  return contents.some((content) => (content.role === "work" || content.role === "test") && isGone(content, tree));
}

function isGone({ file, before, after }: FileContent, { now, history }: Tree): boolean {
  if (now.get(file) === after) return false;
  // If T1 and then T2 changed a file, T2's work is also gone when the file is as it was before T1.
  const earlier = new Set([undefined, before]);
  const steps = history.filter((step) => step.file === file && step.after !== undefined);
  for (const id of earlier) for (const step of steps) if (step.after === id) earlier.add(step.before);
  return earlier.has(now.get(file));
}

/** Whether a result saw any work on its task. */
export function holdsWork({ contents = [] }: { contents?: FileContent[] }): boolean {
  return contents.some(({ role }) => role === "work");
}

/** Whether one of a result's commands was seen to fail without the work. */
export function hasProof({ commands = [] }: { commands?: CommandRun[] }): boolean {
  return commands.some(({ failedWithout }) => failedWithout);
}

/** What a run that passed proves. The values are part of the `--json` output. */
export type Proof = "proven" | "no-test" | "not-tried" | "unclear-work" | Unproven;

/** The runs of a task's commands. `isCredited` is false while the work may be another's: see `Ownership`. */
export interface Runs {
  commands: CommandRun[];
  unproven?: Unproven;
  isCredited?: boolean;
}

/** A proof is kept from run to run, but does not count while its command runs no test. */
export function proofOf({ commands, unproven, isCredited = true }: Runs): Proof {
  const proofs = commands.filter(({ failedWithout }) => failedWithout);
  if (proofs.some(({ noTest }) => !noTest)) return isCredited ? "proven" : "unclear-work";
  return proofs.length > 0 || commands.every(({ noTest }) => noTest) ? "no-test" : (unproven ?? "not-tried");
}
