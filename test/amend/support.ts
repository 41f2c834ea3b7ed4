import { readFileSync } from "node:fs";
import { join } from "node:path";
import { planText, say } from "../support/council.ts";
import { block } from "../support/edits.ts";
import { writeFiles } from "../support/scratch.ts";
import { alone, BRANCH, draft, PLAN } from "../sync/support.ts";

export { BRANCH, PLAN };
export const review = (number) => `${BRANCH}.review-${number}`;

/** T3 depends on T2, and T2 on T1. T4 stands alone. */
export const FOUR_TASKS = planText("Read in chunks, as `README.md:1` says.").replace(
  "\n## Risks",
  `- [ ] T3. Resume a run.
  - Verify: no row is lost.
  - Depends: T2
- [ ] T4. Write the manual.
  - Verify: it has an example.

## Risks`,
);

export const edits = (from, to, footer = {}) => say(block(from, to), footer);
export const ticked = (plan) => [...plan.matchAll(/\[x\] (T\d)/g)].map(([, id]) => id);

export function change({ dir, git }, from, to, message = "Edit the plan") {
  writeFiles(dir, { [PLAN]: readFileSync(join(dir, PLAN), "utf8").replace(from, to) });
  if (message) git("commit", "-qam", message);
}

export function amend(who, from, to, ...args) {
  who.script.claude = [edits(from, to)];
  return who.ok("amend", `${from} is wrong`, ...args);
}

/** `a` has a finalized plan, which is proposed. `merge` does what a forge's button does, and tells no clone. */
export async function planned() {
  const made = await alone();
  const { a, cloneAs, remote } = made;
  await a.tell("First");
  await draft(a, say(FOUR_TASKS));
  await a.ok("finalize");
  await a.ok("pr");
  const forge = cloneAs("forge");
  const { git } = forge;
  function merge(branch, { style = "squash", keep = false } = {}) {
    git("pull", "-q");
    if (style === "merge") git("merge", "-q", "--no-ff", "-m", "Merge", `origin/${branch}`);
    else if (style === "rebase") git("cherry-pick", "-x", `main..origin/${branch}`);
    else {
      git("merge", "-q", "--squash", `origin/${branch}`);
      git("commit", "-qm", "Squashed");
    }
    git("push", "-q", "origin", "main", ...(keep ? [] : [`:${branch}`]));
  }
  remote("config", "receive.denyNonFastForwards", "true");
  const subjects = (branch) => remote("log", "--reverse", "--format=%s", `main..${branch}`).split("\n");
  return { ...made, forge, merge, subjects, planOn: (branch) => remote("show", `${branch}:${PLAN}`) };
}

export async function merged(options) {
  const made = await planned();
  made.merge(review(1), options);
  made.a.git("pull", "-q", "origin", "main");
  return made;
}
