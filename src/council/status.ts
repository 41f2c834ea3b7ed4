import { entriesIn, type Spooled } from "../session/journal/spool.ts";
import type { View } from "../session/view.ts";
import type { Place } from "../session/workspace.ts";
import { LocalState } from "../store/local.ts";
import { WorkingCopy } from "../store/working-copy.ts";
import { replay } from "../transcript/replay.ts";
import { openBlockers, openFindings, openQuestions, signedOffBy, stageOf, usageOf } from "../transcript/standing.ts";
import { nextStep } from "./floor/next-step.ts";
import { spending } from "./floor/talk.ts";

export type Status = ReturnType<typeof statusOf>;

/** Where a session stands. This is the document that `bf status --json` prints, so its fields are a promise. */
export function statusOf({ repo, config }: Place, { located, session, snapshot, plan }: View) {
  const spooled = new LocalState(repo, located.name).spooled<Spooled>();
  // The floor has moved on with what is in the spool, whether or not that is committed yet.
  const ahead = entriesIn(spooled);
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
          workingCopy: copy.exists() ? copy.planPath : null,
          uncommittedEdit: copy.edit() !== undefined,
        }
      : null,
    openFindings: openFindings(session).length,
    openBlockers: openBlockers(session).length,
    openQuestions: openQuestions(session).map(({ label, text }) => ({ label, text })),
    seats: session.seats.map(({ name, agent, ...recorded }) => {
      const { cost = null, context = null, window = null, model, ...tokens } = usageOf(session, name);
      const configured = config.seats.find((seat) => seat.name === name)?.model ?? recorded.model;
      const vote = session.votes.get(name) ?? null;
      return { name, agent, model: model ?? configured ?? null, vote, ...tokens, cost, context, window };
    }),
    entries: session.entries.length,
    spooled: spooled.length,
    damaged: snapshot.damaged,
  };
}
