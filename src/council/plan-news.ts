import type { PlanNews } from "../session/events.ts";
import { hasTrait } from "../transcript/kinds.ts";
import { plainPlan } from "../transcript/plan-hash.ts";
import type { Session } from "../transcript/session.ts";

/** What the seats have written of the plan since `start`. Undefined if they have not touched it. */
export async function planNews(start: Session, { plans }: Session): Promise<PlanNews | undefined> {
  const written = plans.filter((entry) => hasTrait(entry, "writesPlan") && !start.byId.has(entry.id));
  const [first, last] = [written[0], written.at(-1)];
  if (!first || !last) return undefined;
  const [{ tryReadPlan }, { countChanges }] = await Promise.all([
    import("../plan/read.ts"),
    import("../plan/changes.ts"),
  ]);
  const isNew = first.kind === "draft";
  const plan = isNew ? tryReadPlan(last.body) : undefined;
  const from = isNew ? first : (plans[plans.indexOf(first) - 1] ?? first);
  const earlier = plans.slice(0, plans.indexOf(from) + 1).map(({ body }) => plainPlan(body));
  return {
    tasks: plan && "tasks" in plan ? plan.tasks.map(({ id, title }) => ({ id, title })) : undefined,
    lines: from === last ? undefined : countChanges(from.body, last.body),
    removed: written.flatMap((entry) => (entry.kind === "revision" && entry.removed) || []),
    since: earlier.filter((text, at) => text !== earlier[at - 1]).length,
  };
}
