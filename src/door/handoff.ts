import { relative } from "node:path";
import { briefOf, MAX_ARGUMENT } from "../check/brief.ts";
import { type WorkOrder, workOrderFor } from "../check/work-order.ts";
import { standingRulings } from "../transcript/standing.ts";
import type { Door } from "./door.ts";
import { findingJson } from "./findings.ts";

/** `task` is an id such as T3. With none, the first that can start. */
export async function handoff(door: Door, { task }: { task?: string } = {}) {
  const order = await workOrderFor(await door.place(), task);
  const brief = briefOf(order);
  return { json: documentOf(order, brief), notes: order.notes, fitsArgument: Buffer.byteLength(brief) <= MAX_ARGUMENT };
}

/** The fields are a promise; see docs/record.md. */
function documentOf(
  { name, session, finalized, cautions, task, plan, text, root, path, problems }: WorkOrder,
  brief: string,
) {
  const taskJson = ({ id, aliases, title, done, verify, depends, source }: NonNullable<typeof task>) => ({
    id,
    aliases,
    title,
    done,
    verify: verify ?? null,
    depends,
    text: source,
  });
  return {
    session: name,
    title: session.title,
    finalized,
    warnings: cautions,
    task: task ? taskJson(task) : null,
    tasks: plan.tasks.map(taskJson),
    file: relative(root, path),
    plan: text,
    rulings: standingRulings(session).map(({ label, entry }) => ({ id: label, text: entry.body })),
    decisions: session.decisions.map(({ choice, why, rejected }) => ({
      choice,
      why: why ?? null,
      rejected: rejected ?? [],
    })),
    findings: session.findings.map(findingJson),
    drift: problems.flatMap(({ drift }) => drift ?? []),
    brief,
  };
}
