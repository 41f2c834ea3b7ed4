import { listOf, plural } from "../base/text.ts";
import { type Examined, examine } from "../check/examine.ts";
import { builtIds, isBuilt, nextToBuild, type TaskProgress } from "../plan/progress.ts";
import { openBoxesNote } from "../plan/read.ts";
import type { Context } from "../session/context.ts";
import { type Building, buildingOf, chooseOne, tasksNamed, withOutput } from "../session/current-plan.ts";
import { subjectOf } from "../session/plan-source.ts";
import { unheardCautions } from "../transcript/currency.ts";
import { conflictOf } from "../transcript/describe.ts";
import { hashIn } from "../transcript/plan-hash.ts";
import type { Session } from "../transcript/session.ts";
import { openBlockers, signedOffBy, stageOf } from "../transcript/standing.ts";
import { risksTouching, type TouchedRisk } from "../verify/risks.ts";

/** What a builder is to be told. */
export interface WorkOrder extends Examined {
  name: string;
  session: Session;
  finalized: boolean;
  progress: TaskProgress[];
  /** The tasks to build. Empty when none can start. */
  assigned: TaskProgress[];
  risks: TouchedRisk[];
  /** In bf's own words, for the builder and the user alike. */
  cautions: string[];
  /** The errors of `bf check`, apart from open blockers, which are told as findings. */
  errors: Examined["problems"];
}

export interface Wanted {
  /** Ids as typed, such as T3. With none, the next that can start. */
  tasks?: string[];
  /** Every task that is not built. */
  all?: boolean;
}

export async function workOrderFor(context: Context, wanted: Wanted): Promise<WorkOrder> {
  const building = withOutput(context.repo, buildingOf(await chooseOne(context, "handoff")));
  const { name, view, subject, progress } = building;
  const { session } = view;
  const assigned = assignedOf(building, wanted);
  const examined = await examine({ ...subjectOf(context.repo, view), text: subject.text }, context.repo);
  const hash = hashIn(session, examined.text);
  const cautions = [...recordCautions(session, hash), ...taskCautions(building, assigned)];
  const errors = examined.problems.filter(({ severity, rule }) => severity === "error" && rule !== "open-blocker");
  if (errors.length > 0) cautions.push(`\`bf check\` finds ${plural(errors.length, "error")} in the plan's text.`);
  const risks = await risksTouching(context, view, [...new Set(assigned.flatMap(({ task }) => task.files))]);
  const finalized = stageOf(session, hash) === "finalized";
  return { ...examined, name, session, finalized, progress, assigned, risks, cautions, errors };
}

function assignedOf({ plan, progress }: Building, { tasks = [], all }: Wanted): TaskProgress[] {
  if (all) return progress.filter(({ state }) => !isBuilt(state));
  const named = tasksNamed(plan, tasks);
  const next = named.length === 0 ? nextToBuild(progress) : undefined;
  return progress.filter((each) => each === next || named.includes(each.task));
}

export function recordCautions(session: Session, hash: string): string[] {
  const { checkpoint } = session;
  const cautions: string[] = [];
  if (!checkpoint) cautions.push("The plan is not finalized, so it may still change.");
  else if (checkpoint.plan !== hash)
    cautions.push("The plan has changed since its checkpoint: this text is not finalized.");
  if (signedOffBy(session, hash).length === 0) cautions.push("No reviewer has signed off this text.");
  const blockers = openBlockers(session).map(({ label }) => label);
  if (blockers.length > 0) cautions.push(`Blockers that are neither closed nor waived: ${listOf(blockers)}.`);
  const conflicts = session.conflicts.map((choices) => `${conflictOf(choices)} Ask the user which holds.`);
  return [...cautions, ...unheardCautions(session), ...conflicts];
}

function taskCautions({ plan, progress }: Building, assigned: TaskProgress[]): string[] {
  if (progress.length === 0) return ["The plan lists no tasks."];
  if (assigned.length === 0) {
    const finished = progress.every(({ state }) => isBuilt(state));
    return [
      finished ? (openBoxesNote(plan) ?? "Every task is done.") : "No task can start: each open one waits for another.",
    ];
  }
  const covered = new Set([...builtIds(progress), ...assigned.map(({ task }) => task.id)]);
  return assigned.flatMap(({ task, state }) => {
    if (isBuilt(state)) return `${task.id} is already ${state === "ticked" ? "ticked as done" : state}.`;
    const waiting = task.depends.filter((id) => !covered.has(id));
    const isClaimed = progress.some((other) => other.task.done && waiting.includes(other.task.id));
    const lack = `${waiting.length === 1 ? "is" : "are"} not ${isClaimed ? "done" : "ticked as done"}`;
    return waiting.length > 0 ? `${task.id} depends on ${listOf(waiting)}, which ${lack}.` : [];
  });
}
