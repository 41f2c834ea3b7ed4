// What goes into a handoff: which tasks the builder gets, and what to warn it of. `brief.ts` puts that into words.

import { listOf, plural } from "../base/text.ts";
import { examine } from "../check/examine.ts";
import { stoppedNote } from "../plan/outline.ts";
import { builtIds, isBuilt, nextToBuild, type TaskProgress } from "../plan/progress.ts";
import type { Context } from "../session/context.ts";
import { originalsOf } from "../session/journal/originals.ts";
import { choosePlan } from "../session/load/choose.ts";
import { type CurrentPlan, currentPlan, planOnDisk, tasksNamed, withOutput } from "../session/load/current-plan.ts";
import type { LoadedSession } from "../session/load/load.ts";
import { removedNote } from "../session/queries/tasks.ts";
import { conflictOf, labelsOf } from "../transcript/describe.ts";
import { hashIn } from "../transcript/plan-hash.ts";
import { WITHHELD_QUESTION } from "../transcript/questions.ts";
import { replay } from "../transcript/replay.ts";
import type { Session } from "../transcript/session.ts";
import { isUserComment, openBlockers, signedOffBy, stageOf, waitingComments } from "../transcript/standing.ts";
import { unheardCautions } from "../transcript/up-to-date.ts";
import { risksTouching } from "../verify/risks.ts";
import { afterLaterPlans, replacedCaution } from "../why/later-plans.ts";

/** What a builder is to be told. */
export type WorkOrder = Awaited<ReturnType<typeof prepareWorkOrder>>;

export interface TaskChoice {
  /** Ids as typed, such as T3. With none, the next that can start. */
  tasks?: string[];
  /** Every task that is not built. */
  all?: boolean;
}

export async function prepareWorkOrder(context: Context, choice: TaskChoice) {
  const { repo } = context;
  const loaded = await choosePlan(context, "handoff");
  const { session, replaced } = await afterLaterPlans(context, await withQuestions(context, loaded));
  const { text, plan, progress: states, removed } = currentPlan(repo, loaded);
  const progress = withOutput(repo, states);
  const current = { text, plan, progress, removed };
  const assigned = tasksToAssign(current, choice);
  const examined = await examine(
    { ...planOnDisk(repo, loaded), text, root: repo.root, stored: { repo, loaded } },
    repo,
  );
  const hash = hashIn(session, examined.text);
  const cautions = [...recordCautions(session, hash), ...taskCautions(current, assigned)].concat(
    removedNote(removed) ?? [],
    replaced.map(replacedCaution),
  );
  // Open blockers are told as findings.
  const errors = examined.problems.filter(({ severity, rule }) => severity === "error" && rule !== "open-blocker");
  if (errors.length > 0) cautions.push(`\`bf check\` finds ${plural(errors.length, "error")} in the plan's text.`);
  const files = [...new Set(assigned.flatMap(({ task }) => task.files))];
  return {
    ...examined,
    name: loaded.located.name,
    /** Without what later plans have `replaced`. */
    session,
    replaced,
    finalized: stageOf(session, hash) === "finalized",
    progress,
    /** The tasks to build. Empty when none can start. */
    assigned,
    risks: await risksTouching(context, { ...loaded, session }, files),
    /** Warnings such as "The plan is not finalized". They go into the brief, and are shown to the user too. */
    cautions,
    errors,
  };
}

/** A brief stays on the clone. So a ruling in it keeps its question, even once a sync has left only a stub of that turn. */
async function withQuestions({ repo }: Context, { session, located }: LoadedSession): Promise<Session> {
  if (!session.rulings.some(({ asked }) => asked === WITHHELD_QUESTION)) return session;
  // Where an id comes twice, `replay` takes the first.
  return replay([...(await originalsOf(repo, located.name, session.undone)), ...session.entries, ...session.undone]);
}

function tasksToAssign({ plan, progress }: CurrentPlan, { tasks = [], all }: TaskChoice): TaskProgress[] {
  if (all) return progress.filter(({ state, task }) => !isBuilt(state) && !task.closedAt);
  const named = new Set(tasksNamed(plan, tasks));
  const next = named.size === 0 ? nextToBuild(progress) : undefined;
  return progress.filter((each) => each === next || named.has(each.task));
}

/** Reasons to doubt that the text with this `hash` is approved: no checkpoint, no sign-off, blockers, conflicts. */
export function recordCautions(session: Session, hash: string): string[] {
  const { checkpoint } = session;
  const cautions: string[] = [];
  if (!checkpoint) cautions.push("The plan is not finalized, so it may still change.");
  else if (checkpoint.plan !== hash)
    cautions.push("The plan has changed since its checkpoint: this text is not finalized.");
  if (signedOffBy(session, hash).length === 0) cautions.push("No reviewer has signed off this text.");
  const blockers = openBlockers(session).filter((finding) => !isUserComment(finding));
  if (blockers.length > 0) cautions.push(`Blockers that are neither closed nor waived: ${labelsOf(blockers)}.`);
  const comments = waitingComments(session);
  if (comments.length > 0) cautions.push(`The user's comments that the lead has not answered: ${labelsOf(comments)}.`);
  const conflicts = session.conflicts.map((choices) => `${conflictOf(choices)} Ask the user which holds.`);
  return [...cautions, ...unheardCautions(session), ...conflicts];
}

/** Reasons not to start the assigned tasks: they are done already, or depend on one that is not. */
function taskCautions({ plan, progress }: CurrentPlan, assigned: TaskProgress[]): string[] {
  if (progress.length === 0) return [stoppedNote(plan, progress) ?? "The plan lists no tasks."];
  if (assigned.length === 0) {
    const finished = progress.every(({ state }) => isBuilt(state));
    const reason = finished ? "Every task is done." : "No task can start: each open one waits for another.";
    return [stoppedNote(plan, progress) ?? reason];
  }
  const covered = new Set([...builtIds(progress), ...assigned.map(({ task }) => task.id)]);
  const ticked = new Set(plan.tasks.filter(({ done }) => done).map(({ id }) => id));
  return assigned.flatMap(({ task, state }) => {
    if (isBuilt(state)) return `${task.id} is already ${state === "ticked" ? "ticked as done" : state}.`;
    const waiting = task.depends.filter((id) => !covered.has(id));
    // A dependency can be ticked and still not be built, if it failed `bf verify`.
    const isTicked = waiting.some((id) => ticked.has(id));
    const lack = `${waiting.length === 1 ? "is" : "are"} not ${isTicked ? "done" : "ticked as done"}`;
    return waiting.length > 0 ? `${task.id} depends on ${listOf(waiting)}, which ${lack}.` : [];
  });
}
