// `bf status`: where a session stands.

import { LocalState } from "../git/local.ts";
import { isSessionRunning } from "../git/lock.ts";
import { sessionFolders } from "../git/log.ts";
import { findCommit } from "../git/trees.ts";
import { WorkingCopy } from "../git/working-copy.ts";
import type { Context } from "../session/context.ts";
import { Spool } from "../session/journal/spool.ts";
import { locate } from "../session/load/find.ts";
import { type LoadedSession, loadSession, warnOfDamage } from "../session/load/load.ts";
import { tasksForStatus } from "../session/queries/tasks.ts";
import { replay } from "../transcript/replay.ts";
import { agentBehind, settingsOf } from "../transcript/seating.ts";
import { openBlockers, openFindings, openQuestions, signedOffBy, signOffsOf, stageOf } from "../transcript/standing.ts";
import { formerSeats, spentIn, usageOf } from "../transcript/usage.ts";
import { nextStep } from "./next-step.ts";
import { spending } from "./talk/step.ts";

export type Status = ReturnType<typeof statusOf>;

/** Where a session stands. This is the document that `bf status --json` prints, so its fields are a promise. */
export function statusOf({ repo, config }: Context, { located, session, snapshot, plan }: LoadedSession) {
  const spool = new Spool(new LocalState(repo, located.name));
  // Count the turns in the spool too: they are finished, though not committed yet.
  const ahead = spool.entries();
  const latest = ahead.length > 0 ? replay([...snapshot.entries, ...ahead]) : session;
  const step = nextStep(latest);
  const { work } = latest;
  const talk = work?.opening.kind === "message" ? spending({ ...work, opening: work.opening }) : undefined;
  const copy = new WorkingCopy(repo.root, located.name);
  return {
    session: located.name,
    branch: located.branch,
    title: session.title,
    project: session.project ?? null,
    folder: session.folder ?? null,
    stage: located.merged ? ("merged" as const) : stageOf(session, plan?.hash),
    lead: session.lead ?? null,
    floor: {
      seats: step.kind === "turns" ? step.turns.map(({ seat }) => seat) : [],
      reason: step.kind === "pause" ? step.reason : ("unfinished" as const),
    },
    budget: talk ? { ...talk.budget, turnsUsed: talk.spent.turns, tokensUsed: talk.spent.tokens } : null,
    plan: plan
      ? {
          hash: plan.hash,
          signedOffBy: signedOffBy(session, plan.hash),
          signOffs: signOffsOf(session, plan.hash).map((review) => ({
            seat: review.by,
            agent: agentBehind(session, review),
            model: review.usage?.model ?? null,
          })),
          workingCopy: copy.exists() ? copy.planPath : null,
          uncommittedEdit: copy.edit() !== undefined,
        }
      : null,
    openFindings: openFindings(session).length,
    openBlockers: openBlockers(session).length,
    openQuestions: openQuestions(session).map(({ label, text, recommended }) => ({
      label,
      text,
      ...(recommended && { recommended: recommended.answer }),
    })),
    conflicts: session.conflicts.map((choices) => choices.map(({ label }) => label)),
    seats: session.seats.map((seat) => {
      const { name, agent, chosen } = seat;
      const { context = null, window = null, model: reported, ...spent } = usageOf(session, seat);
      const model = chosen?.model ?? reported ?? settingsOf(seat, config.seats).model ?? null;
      return { name, agent, model, vote: session.votes.get(name) ?? null, ...spent, context, window };
    }),
    formerSeats: formerSeats(session).map((seat) => {
      const { context, window, model = null, ...spent } = usageOf(session, seat);
      return { ...seat, model, ...spent };
    }),
    usage: spentIn(session),
    entries: session.entries.length,
    spooled: spool.items().length,
    damaged: snapshot.damaged,
  };
}

export function liveStatusOf(context: Context, loaded: LoadedSession): Status & { running: boolean } {
  const status = statusOf(context, loaded);
  const halfDone = status.floor.reason === "unfinished" || status.spooled > 0;
  return { ...status, running: halfDone && isSessionRunning(context.repo, status.session) };
}

/**
 * With no current session, the status shows the tasks of the plan that is being built. Finding that plan means reading
 * each one in the checkout, so it is skipped where there are more than this many.
 */
const MOST_PLANS_READ = 20;

/** The status where there is no session, or no repository. */
export const NO_SESSION = { session: null, branch: null, lead: null };

export async function readStatus(context: Context) {
  const located = await locate(context);
  if (!located) {
    const head = await findCommit(context.repo, "HEAD");
    const held = head ? (await sessionFolders(context.repo, head)).size : 0;
    const tasks = held > 0 && held <= MOST_PLANS_READ ? await tasksForStatus(context) : {};
    return { json: { ...NO_SESSION, ...tasks }, session: undefined, holdsPlans: held > 0 };
  }
  // Once a session is merged, teammates' amendments and edits are on the default branch, and not on this clone's own.
  const loaded = await loadSession(context, located, located.merged ? "mainline" : "branch");
  warnOfDamage(context, loaded);
  return {
    json: { ...liveStatusOf(context, loaded), ...(loaded.plan && (await tasksForStatus(context, located))) },
    session: loaded.session,
  };
}
