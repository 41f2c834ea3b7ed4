// After a merge a session lives in two places. People tick, edit and amend its plan on the default branch, while its
// own branch stays behind, or goes on. This reads the two as one, and writes nothing.

import { LocalState } from "../git/local.ts";
import { readSession, type Snapshot } from "../git/log.ts";
import { headBranch, type Mainline } from "../git/mainline.ts";
import { mergeTargets } from "../git/merged.ts";
import type { Repo } from "../git/repo.ts";
import { hashIn, tidyPlan } from "../transcript/plan-hash.ts";
import { replay } from "../transcript/replay.ts";
import type { Session } from "../transcript/session.ts";
import { checkedOutPlan } from "./checked-out.ts";
import { planTextOf, type View } from "./view.ts";

const TAKEN = "landed-edit";

/** A log, and the plan file that goes with it. */
export interface Copy {
  entries: Snapshot["entries"];
  text: string;
  /** The edit in which this clone last recorded that text, and the plan that the log had then. */
  taken?: { entry: string; plan?: string };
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

  const saved = (await headBranch(repo)) === first.branch ? tidyPlan(checkedOutPlan(repo, name)) : "";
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
  const taken = new LocalState(repo, name).read<Copy["taken"]>(TAKEN);
  return { entries: all.entries, text: all.text, taken, lines: [first, ...others] };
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
    import("../plan/ticks.ts"),
    import("../git/merge.ts"),
  ]);
  const texts = withTicksAgreed({ base, ours: ours.text, theirs: theirs.text });
  const { text, clean } = await mergeText(repo, texts);
  return { entries, clean, text: clean ? text : (await mergeText(repo, texts, { prefer: "theirs" })).text };
}

/**
 * The text that both were made from. A squash leaves no commit to tell which that is, so the logs must:
 * 1. Ours, if it is a hand edit that theirs has recorded since.
 * 2. Else the plan of the entries that both have, or an edit that ours has taken in from the default branch since.
 *    Another clone may have taken in one that this clone has not fetched, so it is the one that differs least.
 */
export async function lastInCommon(ours: Copy, theirs: Copy): Promise<string> {
  const [own, their] = [idsOf(ours), idsOf(theirs)];
  const isOurText = (entry: Copy["entries"][number]) => entry.kind === "edit" && tidyPlan(entry.body) === ours.text;
  if (theirs.entries.some((entry) => !own.has(entry.id) && isOurText(entry))) return ours.text;

  const shared = replay(ours.entries.filter(({ id }) => their.has(id))).plan;
  const taken = ours.entries
    .flatMap((entry) => (entry.kind === "edit" && entry.landed && !their.has(entry.id) ? entry : []))
    .sort((a, b) => a.seq - b.seq);
  if (taken.length === 0) return tidyPlan(shared?.body);
  // This clone has seen that text on the branch, so a return to an earlier one is an edit too.
  const seen = taken.findIndex(({ id }) => id === theirs.taken?.entry && shared?.id === theirs.taken.plan);
  const { countChanges } = await import("../plan/changes.ts");
  const distances = (seen < 0 ? [shared, ...taken] : taken.slice(seen)).map((entry) => {
    const { added, removed } = countChanges(entry?.body ?? "", theirs.text);
    return { text: tidyPlan(entry?.body), lines: added + removed };
  });
  return distances.reduce((best, each) => (each.lines < best.lines ? each : best)).text;
}

function idsOf({ entries }: Copy): Set<string> {
  return new Set(entries.map(({ id }) => id));
}

/** Notes on this clone that `entry` holds the landed text. */
export function noteTaken(repo: Repo, name: string, { entries }: Landed, entry: string): void {
  new LocalState(repo, name).write(TAKEN, { entry, plan: replay(entries).plan?.id } satisfies Copy["taken"]);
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
