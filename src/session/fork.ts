import { BfError } from "../base/errors.ts";
import { newId } from "../base/ids.ts";
import { oneLine } from "../base/text.ts";
import { isShallow } from "../git/shallow.ts";
import type { Entry } from "../transcript/entry.ts";
import { replay } from "../transcript/replay.ts";
import { notify, type Workspace } from "./context.ts";
import { atCommit, atTurn, type ForkPoint, guessPoint } from "./fork-point.ts";
import type { Journal } from "./journal/journal.ts";
import { withSessionLock } from "./journal/locking.ts";
import { createSession, journalAt } from "./journal/open.ts";
import { refreshCheckpointCopy } from "./journal/plan-files.ts";
import { stamp, storableLine } from "./journal/stamp.ts";
import { openView, type View } from "./view.ts";

export interface Fork {
  turn?: string;
  commit?: string;
  title?: string;
  /** A point, a title, or one and then the other. */
  words: string[];
}

export interface Forked {
  journal: Journal;
  from: { session: string; turn: number; entry: string };
}

/** Starts a session with a copy of the log up to a point. It has an id of its own, so no native chat carries over. */
export async function fork(workspace: Workspace, wanted: Fork): Promise<Forked> {
  const view = await openView(workspace);
  const { located } = view;
  const { point, words } = await pointOf(workspace, view, wanted);
  // The fork of a merged session starts from the default branch, not from the old commit that its parent started from.
  const parent = located.where === "merged" ? undefined : await journalAt(workspace, located);
  // Taking the lock commits a hand edit or a finished reply that is still outside the log.
  if (parent && !point) await withSessionLock(parent, false, async () => {});
  const { entries, plan } = point ?? {
    entries: (parent ?? view).session.entries,
    plan: parent ? undefined : view.plan?.text,
  };
  const [first, last] = [entries.find((entry) => entry.kind === "session"), entries.at(-1)];
  if (!first || !last) {
    throw new BfError("no-first-entry", `The first entry of ${located.name} is missing or damaged.`, {
      hint: "Restore it with git, then fork again. Nothing was changed.",
    });
  }

  const origin = { session: first.session, name: located.name, entry: last.id };
  const opening: Entry = { ...first, session: newId(), origin };
  // Undone entries are not copied, so the undos that name them are left out too.
  const copied = entries.filter(({ kind }) => kind !== "undo").map((entry) => (entry === first ? opening : entry));
  const then = replay(copied);
  const title =
    storableLine(workspace, [wanted.title, ...words].join(" "), 120) || `${oneLine(then.title, 113)} (fork)`;
  const entry = await stamp(workspace, { kind: "fork", title, origin, body: "" }, then.nextSeq);

  const base = located.merged ? undefined : await parent?.branch.baseCommit();
  const journal = await createSession(workspace, title, { entries: [...copied, entry], plan }, { base });
  if (!located.merged && base === undefined && (await isShallow(workspace.repo))) {
    notify(
      workspace,
      `This clone is too shallow to have the base of ${located.name}, so the fork starts where a new session would.`,
    );
  }
  await withSessionLock(journal, false, () => refreshCheckpointCopy(journal));
  return { journal, from: { session: located.name, turn: last.seq, entry: last.id } };
}

async function pointOf(
  workspace: Workspace,
  view: View,
  { turn, commit, words }: Fork,
): Promise<{ point?: ForkPoint; words: string[] }> {
  if (turn !== undefined) return { point: atTurn(view.session, turn), words };
  if (commit !== undefined) return { point: await atCommit(workspace, view, commit), words };
  const point = await guessPoint(workspace, view, words[0] ?? "");
  return { point, words: words.slice(point ? 1 : 0) };
}
