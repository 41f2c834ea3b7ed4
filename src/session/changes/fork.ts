import { BfError } from "../../base/errors.ts";
import { newId } from "../../base/ids.ts";
import { nonEmpty } from "../../base/lists.ts";
import { oneLine } from "../../base/text.ts";
import { isShallow } from "../../git/shallow.ts";
import type { Entry } from "../../transcript/entry.ts";
import { requirePlanText } from "../../transcript/record.ts";
import { replay } from "../../transcript/replay.ts";
import { mergesQuoting, retitled } from "../../transcript/withheld.ts";
import { type Context, notify } from "../context.ts";
import { withSessionLock } from "../journal/locking.ts";
import { createSession, journalAt } from "../journal/open.ts";
import { refreshCheckpointCopy } from "../journal/plan-files.ts";
import { stamp, storableLine } from "../journal/stamp.ts";
import { locateOrFail } from "../load/find.ts";
import { type LoadedSession, loadSession } from "../load/load.ts";
import { rememberLabels } from "../shown-labels.ts";
import { atCommit, atTurn, type ForkPoint, guessPoint } from "./fork-point.ts";

interface Fork {
  turn?: string;
  commit?: string;
  title?: string;
  /** A point, a title, or one and then the other. */
  words: string[];
}

/** Starts a session with a copy of the log up to a point. It has an id of its own, so no native chat carries over. */
export async function fork(context: Context, wanted: Fork) {
  const loaded = await loadSession(context, await locateOrFail(context));
  const { located } = loaded;
  const { point, words } = await pointOf(context, loaded, wanted);
  // The fork of a merged session starts from the default branch, not from the old commit that its parent started from.
  const parent = located.where === "merged" ? undefined : await journalAt(context, located);
  // Taking the lock commits a hand edit or a finished reply that is still outside the log.
  if (parent && !point) await withSessionLock(parent, false, async () => {});
  const { entries, plan } = point ?? {
    entries: (parent ?? loaded).session.entries,
    plan: parent ? undefined : loaded.plan?.text,
  };
  const [first, last] = [entries.find((entry) => entry.kind === "session"), entries.at(-1)];
  if (!first || !last) {
    throw new BfError("no-first-entry", `The first entry of ${located.name} is missing or damaged.`, {
      hint: "Restore it with git, then fork again. Nothing was changed.",
    });
  }

  const origin = { session: first.session, name: located.name, entry: last.id };
  const opening: Entry = { ...first, session: newId(), origin };
  // Undone entries are not copied, so the undos that name them are left out too, and the merged plans that quote them.
  const quoting = mergesQuoting(replay(entries), loaded.session.undone);
  const copied = entries
    .filter((entry) => entry.kind !== "undo" && !quoting.includes(entry))
    .map((entry) => (entry === first ? opening : entry));
  const then = replay(copied);
  requirePlanText(then.plan);
  const title = storableLine(context, [wanted.title, ...words].join(" "), 120) || `${oneLine(then.title, 113)} (fork)`;
  // The fork claims each label that its parent gave out, even after that point, so that none gets a second meaning.
  const shown = rememberLabels(context.repo, (parent ?? loaded).session);
  const labels = nonEmpty(shown.filter((claim) => !then.claims.stored.has(claim)));
  const entry = { ...(await stamp(context, { kind: "fork", title, origin, body: "" }, then.nextSeq)), labels };
  // The parent's title and name may come from a question that was taken back, which the copy leaves no trace of.
  const renamed = new Map(retitled([...copied, entry], loaded.session.undone).map((each) => [each.id, each]));
  const log = [...copied, entry].map((each) => renamed.get(each.id) ?? each);

  const base = located.merged ? undefined : await parent?.branch.baseCommit();
  const journal = await createSession(context, renamed.get(entry.id)?.title ?? title, { entries: log, plan }, { base });
  if (!located.merged && base === undefined && isShallow(context.repo)) {
    notify(
      context,
      `This clone is too shallow to have the base of ${located.name}, so the fork starts where a new session would.`,
    );
  }
  await withSessionLock(journal, false, () => refreshCheckpointCopy(journal));
  const { name, branch, session } = journal;
  const from = { session: located.name, turn: last.seq, entry: last.id };
  return { json: { session: name, branch: branch.branch, title: session.title, from }, session };
}

async function pointOf(
  context: Context,
  loaded: LoadedSession,
  { turn, commit, words }: Fork,
): Promise<{ point?: ForkPoint; words: string[] }> {
  if (turn !== undefined) return { point: atTurn(loaded.session, turn), words };
  if (commit !== undefined) return { point: await atCommit(context, loaded, commit), words };
  const point = await guessPoint(context, loaded, words[0] ?? "");
  return { point, words: words.slice(point ? 1 : 0) };
}
