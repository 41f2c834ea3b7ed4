// `bf handoff`: a brief for whoever builds the plan. (A `handoff` entry is something else: a seat's summary of its chat.)

import { relative } from "node:path";
import type { Context } from "../session/context.ts";
import { findingJson } from "../session/queries/findings.ts";
import { tasksJson } from "../session/queries/tasks.ts";
import { isOutcome } from "../transcript/choices.ts";
import { standingDecisions, standingRulings } from "../transcript/standing.ts";
import { riskJson } from "../verify/risks.ts";
import { briefOf } from "./brief.ts";
import { prepareWorkOrder, type TaskChoice } from "./work-order.ts";

/** The `json` is public: see docs/scripting.md before changing a field. */
export async function handoff(context: Context, choice: TaskChoice = {}) {
  const order = await prepareWorkOrder(context, choice);
  const { name, session, finalized, cautions, progress, assigned, risks, text, root, path, problems, notes } = order;
  const tasks = tasksJson(progress);
  const json = {
    session: name,
    title: session.title,
    finalized,
    warnings: cautions,
    task: (assigned[0] && tasks[progress.indexOf(assigned[0])]) ?? null,
    assigned: assigned.map(({ task }) => task.id),
    tasks,
    file: relative(root, path),
    plan: text,
    rulings: standingRulings(session).map(({ label, entry, asked }) => ({
      id: label,
      text: entry.body,
      question: asked,
    })),
    decisions: standingDecisions(session)
      .filter((each) => !isOutcome(each))
      .map(({ label, choice, why, rejected }) => ({
        id: label,
        choice,
        why: why ?? null,
        rejected: rejected ?? [],
      })),
    replaced: order.replaced.map(({ label, by }) => ({
      id: label,
      by: by.map(({ item, plan }) => ({ session: plan.name, id: item.label, text: item.text })),
    })),
    findings: session.findings.map(findingJson),
    risks: risks.map(riskJson),
    drift: problems.flatMap(({ drift }) => drift ?? []),
    brief: briefOf(order),
  };
  return { json, notes };
}
