import { nonEmpty } from "../base/lists.ts";
import { tidy } from "../git/branch.ts";
import type { Ended, Pause, PauseEvent } from "../session/events.ts";
import { followMerge } from "../session/journal/follow-merge.ts";
import type { Journal } from "../session/journal/journal.ts";
import { letOthersIn, withSessionLock } from "../session/journal/locking.ts";
import { announceFiles, refreshCheckpointCopy, settlePlan } from "../session/journal/plan-files.ts";
import { coverOf } from "../transcript/currency.ts";
import { BF, type Content } from "../transcript/entry.ts";
import type { Work } from "../transcript/session.ts";
import { spentIn } from "../transcript/usage.ts";
import { nextStep } from "./floor/next-step.ts";
import { planNews } from "./plan-news.ts";
import { precedentRecaller } from "./precedent.ts";
import { relayFullSeats } from "./relay.ts";
import { withReplacements } from "./replacements.ts";
import { carryReach } from "./turn/access.ts";
import { takeTurns } from "./turn/take-turn.ts";

/** Set from the first turn of a run until its ending has been reported. */
const UNREPORTED = "unreported";

/**
 * Takes the floor, lets `begin` write what the user asked for, and runs the council until the floor comes back.
 * `begin` may return the ending itself, when there is nothing for the seats to do. It is told if the last run here was
 * cut short, so that the user may never have heard how it ended.
 */
export function convene(journal: Journal, begin: (cutShort: boolean) => Promise<Pause | undefined>): Promise<Ended> {
  return withSessionLock(journal, true, async () => {
    await followMerge(journal);
    const start = journal.session;
    const pause = (await begin(journal.local.read(UNREPORTED) === true)) ?? (await converse(journal));
    if (!journal.leavesPlan && !["failed", "interrupted", "yielded"].includes(pause.reason))
      await relayFullSeats(journal);
    await journal.flush();
    const { session } = journal;
    if (session.work === session.planning) announceFiles(journal, pause.reason === "finalized");
    const news = await planNews(start, session);
    const spent = { run: spentIn(session, start), session: spentIn(session) };
    const event: PauseEvent = {
      type: "pause",
      ...pause,
      session,
      leadChanged: session.lead !== start.lead,
      news,
      spent,
    };
    journal.context.emit(event);
    journal.local.remove(UNREPORTED);
    return { pause: event, session: journal.name };
  });
}

export async function writeCheckpoint(journal: Journal, thread?: string): Promise<void> {
  await journal.write(
    (now) => now.plan && { kind: "checkpoint", plan: now.plan.plan, covers: coverOf(now), body: "" },
    { thread },
  );
  await refreshCheckpointCopy(journal);
  tidy(journal.context.repo);
}

/** Opens a thread that carries on earlier work. */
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
  const recallPrecedent = precedentRecaller(journal);
  const mine = journal.session.work?.opening.id;
  for (let first = true; ; first = false) {
    const { session } = journal;
    const { work } = session;
    if (!work || work.opening.id !== mine) return { reason: "yielded" };
    const step = nextStep(session);
    if (step.kind === "pause") return { reason: step.reason, by: step.by };
    if (context.signal.aborted) return { reason: "interrupted" };

    // A message always gets its first answers, however many others are waiting.
    const waiters = first ? [] : lock.waiters();
    if (waiters.some(({ wantsFloor }) => wantsFloor) || (!first && context.userIsWaiting())) {
      return { reason: "yielded" };
    }
    if (waiters.length > 0) {
      await letOthersIn(journal);
      continue;
    }

    // Threads replay whole, so turns that follow a ruling or a hand edit need a thread that opens after it.
    // The user did not ask for that thread, so it is in bf's name.
    if (session.entries.at(-1)?.thread !== work.thread.id) {
      const absent = nonEmpty(work.absent);
      await journal.write(continuation(work, { absent }), { by: BF });
    }
    if (step.kind === "checkpoint") await writeCheckpoint(journal, journal.session.work?.thread.id);
    if (step.kind === "turns") await recallPrecedent();
    const failures = step.kind === "turns" ? await takeTurns(journal, step.turns) : [];
    await journal.refresh();
    await settlePlan(journal);
    if (failures.some(({ kind }) => kind === "interrupted")) return { reason: "interrupted" };
    if (failures.length > 0) return { reason: "failed", failures: withReplacements(context, session, failures) };
  }
}
