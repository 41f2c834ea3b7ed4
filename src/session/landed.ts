// After a merge a session lives in two places. People tick, edit and amend its plan on the default branch, while its
// own branch stays behind, or goes on. This reads the two as one, and writes nothing.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { readSession, type Snapshot } from "../store/log.ts";
import { headBranch, type Mainline } from "../store/mainline.ts";
import { mergeTargets } from "../store/merged.ts";
import type { Repo } from "../store/repo.ts";
import { PLAN_FILE, sessionFolder } from "../transcript/entry.ts";
import { hashIn, tidyPlan } from "../transcript/plan-hash.ts";
import { replay } from "../transcript/replay.ts";
import type { Session } from "../transcript/session.ts";
import { planTextOf, type View } from "./view.ts";

/** A log, and the plan file that goes with it. */
export interface Copy {
  entries: Snapshot["entries"];
  text: string;
}

export type LandedLine = Mainline & { snapshot: Snapshot };

export interface Landed extends Copy {
  /** The copies of the branch that it was merged into, a remote's first. */
  lines: [LandedLine, ...LandedLine[]];
}

export function copyOf(snapshot: Snapshot): Copy {
  return { entries: snapshot.entries, text: tidyPlan(planTextOf(snapshot, replay(snapshot.entries))) };
}

/** The session as the branch that it was merged into has it: fetched, unpushed and, if checked out, uncommitted. */
export async function landedCopy(repo: Repo, name: string, { id, base }: Session): Promise<Landed | undefined> {
  const found: LandedLine[] = [];
  for (const line of await mergeTargets(repo, { name, base })) {
    if (line.branch !== (found[0] ?? line).branch) continue;
    const snapshot = await readSession(repo, name, line.commit);
    if (snapshot && replay(snapshot.entries).id === id) found.push({ ...line, snapshot });
  }
  const [first, ...others] = found;
  if (!first) return undefined;

  const saved = (await headBranch(repo)) === first.branch ? savedPlan(repo, name) : "";
  const copyOn = ({ snapshot, remote }: LandedLine) => ({
    ...copyOf(snapshot),
    ...(!remote && saved && { text: saved }),
  });
  let all = copyOn(first);
  for (const line of others) {
    const copy = copyOn(line);
    const fork = copy.text === all.text ? undefined : await repo.lookUp(["merge-base", first.commit, line.commit]);
    const before = fork === undefined ? undefined : await readSession(repo, name, fork);
    all = await combine(repo, all, copy, before && copyOf(before).text);
  }
  return { entries: all.entries, text: all.text, lines: [first, ...others] };
}

/** The plan file in the working tree. A link in a stranger's repository could lead to any file, so none is followed. */
export function savedPlan(repo: Repo, name: string): string {
  const path = `${sessionFolder(name)}/${PLAN_FILE}`;
  if (!lstatSync(join(repo.root, path), { throwIfNoEntry: false })?.isFile()) return "";
  return tidyPlan(readText(join(repo.root, path), { name: path, limit: LIMITS.plan }));
}

/** Both logs, and both sides' changes to the plan. Where those clash, `theirs` wins and `clean` is false. */
export async function combine(
  repo: Repo,
  ours: Copy,
  theirs: Copy,
  ancestor?: string,
): Promise<Copy & { clean: boolean }> {
  const own = new Set(ours.entries.map(({ id }) => id));
  const entries = [...ours.entries, ...theirs.entries.filter(({ id }) => !own.has(id))];
  if (ours.text === theirs.text) return { entries, text: ours.text, clean: true };
  const base = ancestor ?? (await lastInCommon(ours, theirs));
  if (base === ours.text) return { entries, text: theirs.text, clean: true };
  const [{ withTicksAgreed }, { mergeText }] = await Promise.all([
    import("../plan/amended.ts"),
    import("../store/merge.ts"),
  ]);
  const texts = withTicksAgreed({ base, ours: ours.text, theirs: theirs.text });
  const { text, clean } = await mergeText(repo, texts);
  return { entries, clean, text: clean ? text : (await mergeText(repo, texts, { prefer: "theirs" })).text };
}

/**
 * The text that `theirs` was made from: the plan of the entries that both have, or a hand edit of theirs that ours has
 * taken in since. A squash leaves no commit to tell which, so it is the one that differs least.
 */
export async function lastInCommon(ours: Copy, theirs: Copy): Promise<string> {
  const their = new Set(theirs.entries.map(({ id }) => id));
  const shared = replay(ours.entries.filter(({ id }) => their.has(id))).plan?.body;
  const taken = ours.entries.flatMap((entry) =>
    entry.kind === "edit" && entry.landed && !their.has(entry.id) ? entry.body : [],
  );
  if (taken.length === 0) return tidyPlan(shared);
  const { countChanges } = await import("../plan/changes.ts");
  const distances = [shared, ...taken].map((body) => {
    const { added, removed } = countChanges(body ?? "", theirs.text);
    return { text: tidyPlan(body), lines: added + removed };
  });
  return distances.reduce((best, each) => (each.lines < best.lines ? each : best)).text;
}

/** The view of a branch, as it would be once it had taken in what has landed. */
export async function withLanded<V extends View>(repo: Repo, view: V): Promise<V> {
  const landed = await landedCopy(repo, view.located.name, view.session);
  if (!landed) return view;
  const { entries, text } = await combine(repo, copyOf(view.snapshot), landed);
  const session = replay(entries);
  const plan = text === "" ? undefined : { text, hash: hashIn(session, text) };
  return { ...view, snapshot: { ...view.snapshot, entries }, session, plan };
}
