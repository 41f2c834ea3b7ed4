// The loop that every command with seats runs: ask `nextStep` what is due, take those turns, and repeat until it
// pauses.

import { nonEmpty } from "../base/lists.ts";
import { commentNews } from "../comment/answers.ts";
import { packLooseObjects } from "../git/branch.ts";
import type { Ended, Pause, PauseEvent } from "../session/events.ts";
import { followMerge } from "../session/journal/follow-merge.ts";
import type { Journal } from "../session/journal/journal.ts";
import { letOthersIn, withSessionLock } from "../session/journal/locking.ts";
import { announceFiles, refreshCheckpointCopy, settlePlan } from "../session/journal/plan-files.ts";
import { builtInSource } from "../session/load/source-file.ts";
import { finishWithholding } from "../session/withhold/withhold.ts";
import { BF, type Content } from "../transcript/entry.ts";
import type { Session, Work } from "../transcript/session.ts";
import { coverOf } from "../transcript/up-to-date.ts";
import { spentIn } from "../transcript/usage.ts";
import { relayFullSeats } from "./chats/relay.ts";
import { nextStep } from "./next-step.ts";
import { overlapWatcher } from "./overlap.ts";
import { planNews } from "./planning/news.ts";
import { precedentRecorder, rememberPrecedentChoice } from "./precedent.ts";
import { withReplacements } from "./seats/replacements.ts";
import { carryReach } from "./turn/access.ts";
import { takeTurns } from "./turn/take-turn.ts";

/**
 * A key of the session's local state. It is set from a run's first turn until the user has been told how the run ended.
 */
const UNREPORTED = "unreported";

/**
 * Locks the session, calls `begin` to write what the user asked for, and has the seats speak until the floor is the
 * user's again.
 *
 * If there is nothing for the seats to do, `begin` returns the pause itself. Its `cutShort` is true if the last run on
 * this clone was killed, so that the user may never have seen how that ended.
 */
export function convene(journal: Journal, begin: (cutShort: boolean) => Promise<Pause | undefined>): Promise<Ended> {
  return withSessionLock(journal, true, async () => {
    await followMerge(journal);
    await finishWithholding(journal);
    rememberPrecedentChoice(journal);
    const start = journal.session;
    const pause = (await begin(journal.local.read(UNREPORTED) === true)) ?? (await converse(journal));
    if (!journal.leavesPlan && !["failed", "interrupted", "yielded"].includes(pause.reason))
      await relayFullSeats(journal);
    await journal.flush();
    const { session } = journal;
    if (session.work === session.planning) announceFiles(journal, pause.reason === "finalized");
    const news = planNews(start, session);
    const spent = { run: spentIn(session, start), session: spentIn(session) };
    const event: PauseEvent = {
      type: "pause",
      ...pause,
      session,
      leadChanged: session.lead !== start.lead,
      news,
      comments: commentNews(start, session),
      spent,
    };
    journal.context.emit(event);
    journal.local.remove(UNREPORTED);
    return { pause: event, session: journal.name };
  });
}

export async function writeCheckpoint(journal: Journal, thread?: string): Promise<void> {
  const built = (session: Session) => builtInSource(journal.context.repo, { located: journal, session });
  await journal.write(
    (now) => now.plan && { kind: "checkpoint", plan: now.plan.plan, covers: coverOf(now), ...built(now), body: "" },
    { thread },
  );
  await refreshCheckpointCopy(journal);
  packLooseObjects(journal.context.repo);
}

/** The content of a `continue` entry, which opens a new thread of earlier work. */
export function continuation(
  { opening }: Work,
  fields: Omit<Content<"continue">, "kind" | "continues" | "body">,
): Content {
  return { kind: "continue", continues: opening.id, ...fields, body: "" };
}

async function converse(journal: Journal): Promise<Pause> {
  const { context, lock } = journal;
  journal.local.write(UNREPORTED, true);
  carryReach(journal);
  const recordPrecedent = precedentRecorder(journal);
  const tellOverlaps = overlapWatcher(journal);
  const openingId = journal.session.work?.opening.id;
  for (let first = true; ; first = false) {
    await tellOverlaps();
    const { session } = journal;
    const { work } = session;
    if (!work || work.opening.id !== openingId) return { reason: "yielded" };
    const step = nextStep(session);
    if (step.kind === "pause") return { reason: step.reason, by: step.by };
    if (context.signal.aborted) return { reason: "interrupted" };

    // The first step never gives way, so that a message gets its answers even while other commands wait for the lock.
    const waiters = first ? [] : lock.waiters();
    if (waiters.some(({ wantsFloor }) => wantsFloor) || (!first && context.userIsWaiting())) {
      return { reason: "yielded" };
    }
    if (waiters.length > 0) {
      await letOthersIn(journal);
      continue;
    }

    // Replay keeps each thread's entries together. If a ruling or a hand edit has come in since the work's thread
    // opened, more turns in that thread would replay before it. So they get a new thread, in bf's name, since the user
    // asked for none.
    if (session.entries.at(-1)?.thread !== work.thread.id) {
      const absent = nonEmpty(work.absent);
      await journal.write(continuation(work, { absent }), { by: BF });
    }
    if (step.kind === "checkpoint") await writeCheckpoint(journal, journal.session.work?.thread.id);
    if (step.kind === "turns") await recordPrecedent();
    const failures = step.kind === "turns" ? await takeTurns(journal, step.turns) : [];
    await journal.refresh();
    await settlePlan(journal);
    if (failures.some(({ kind }) => kind === "interrupted")) return { reason: "interrupted" };
    if (failures.length > 0) return { reason: "failed", failures: withReplacements(context, session, failures) };
  }
}
