// Traces a line of code to the task that wrote it. `git blame` gives the line's commit, and the evidence that
// `bf verify` recorded says which task that commit was for.

import type { Repo } from "../git/repo.ts";
import { shallowBoundary } from "../git/shallow.ts";
import { findCommit, isAncestor } from "../git/trees.ts";
import type { BuiltTask } from "./digest.ts";
import type { FileIndex } from "./files.ts";
import type { PastPlan } from "./past.ts";

export interface LineOrigin {
  /** Undefined for a line that is not committed. */
  commit?: string;
  plan: PastPlan;
  /** Several, if they were verified together and all changed the file. */
  tasks: { id: string; title: string }[];
}

interface Blamed {
  commit?: string;
  /** The file's path in that commit. */
  path: string;
  /** In seconds. */
  time: number;
}

/** A string says why the line cannot be traced, worded to follow "because": for example, "it has no line 90". */
export async function traceLine(
  repo: Repo,
  { path, line }: { path: string; line: number },
  { plans, files }: { plans: readonly PastPlan[]; files: FileIndex },
): Promise<LineOrigin | string> {
  const among = files.finderFor([path]);
  const blamed = await blame(repo, path, line);
  if (typeof blamed === "string") return blamed;
  // The oldest plan first. A later plan's evidence may cover the same commit, if it does not say when its work began.
  for (const plan of plans.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at) || b.entryCount - a.entryCount)) {
    if (among(plan.files, plan).length === 0) continue;
    const works = plan.built.filter((work) => among(work.files, plan).length > 0);
    for (const work of works) {
      if (!(await covers(repo, work, blamed, plan))) continue;
      const together = works.filter(({ commit, dirty }) => commit === work.commit && dirty === work.dirty);
      // `bf verify` often checks T1 again along with a new T2. The line is then T2's: prefer tasks first seen done here.
      const fresh = together.filter((each) => together.includes(works.find(({ hash }) => hash === each.hash) ?? each));
      const byId = new Map((fresh.length > 0 ? fresh : together).map(({ task: id, title }) => [id, { id, title }]));
      return { commit: blamed.commit, plan, tasks: [...byId.values()] };
    }
  }
  if (!blamed.commit) return "the line is not committed, and no `bf verify` has seen it";
  return `no \`bf verify\` ties its commit, ${blamed.commit.slice(0, 7)}, to a task`;
}

async function blame(repo: Repo, path: string, line: number): Promise<Blamed | string> {
  const ran = await repo.tryGit(["blame", "--porcelain", "-w", "--no-textconv", "-L", `${line},${line}`, "--", path]);
  if (ran.status !== 0) return /has only \d+ line/.test(ran.stderr) ? `it has no line ${line}` : "git cannot blame it";
  const commit = /^(?!0+ )\w+/.exec(ran.stdout)?.[0];
  if (commit && shallowBoundary(repo).includes(commit))
    return "this clone is too shallow to say which commit wrote the line";
  const then = /^filename ([^"].*)$/m.exec(ran.stdout)?.[1];
  return { commit, path: then ?? path, time: Number(/^committer-time (\d+)$/m.exec(ran.stdout)?.[1]) };
}

/** Whether the blamed line is part of the code that `bf verify` checked for `work`. */
async function covers(repo: Repo, work: BuiltTask, { commit, path, time }: Blamed, plan: PastPlan): Promise<boolean> {
  const checked = work.commit && (await findCommit(repo, work.commit));
  if (!checked) return false;
  if (!commit) return work.dirty !== undefined && checked === (await findCommit(repo, "HEAD"));
  const isIn = (tip: string) => isAncestor(repo, commit, tip);
  const since = work.since && (await findCommit(repo, work.since));
  if (since ? await isIn(since) : time < Math.floor(Date.parse(plan.at) / 1000)) return false;
  if (await isIn(checked)) return work.commits?.includes(commit) ?? true;
  // The work was verified before it was committed, so its commit is the child of the one that was checked.
  if (work.dirty !== undefined) return checked === (await findCommit(repo, `${commit}^`));
  // A squash or a rebase gives the work another commit, with the same file in it.
  const [theirs, ours] = await Promise.all([checked, commit].map((tip) => repo.objects.read(`${tip}:${path}`, 0)));
  return theirs !== undefined && theirs.id === ours?.id;
}
