import { countChanges } from "../../plan/changes.ts";
import { tryReadPlan } from "../../plan/read.ts";
import type { PlanNews } from "../../session/events.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { plainPlan } from "../../transcript/plan-hash.ts";
import type { Session } from "../../transcript/session.ts";

/**
 * What to tell the user about the plan when a run ends: a new draft's tasks, and how many lines were revised. `start`
 * is the session before the run. Undefined if no seat wrote the plan during it.
 */
export function planNews(start: Session, { plans, findings }: Session): PlanNews | undefined {
  const written = plans.filter((entry) => hasTrait(entry, "writesPlan") && !start.byId.has(entry.id));
  const [first, last] = [written[0], written.at(-1)];
  if (!first || !last) return undefined;
  const isNew = first.kind === "draft";
  const plan = isNew ? tryReadPlan(last.body) : undefined;
  const from = isNew ? first : (plans[plans.indexOf(first) - 1] ?? first);
  const earlier = plans.slice(0, plans.indexOf(from) + 1).map(({ body }) => plainPlan(body));
  return {
    tasks: plan && "tasks" in plan ? plan.tasks.map(({ id, title }) => ({ id, title })) : undefined,
    lines: from === last ? undefined : countChanges(from.body, last.body),
    answered: findings.flatMap(({ label, title, raised, answers }) => {
      const answer = answers.at(-1);
      const isAnsweredNow = answer && raised.kind === "review" && !start.byId.has(answer.entry.id);
      return isAnsweredNow ? { label, title, action: answer.action } : [];
    }),
    removed: written.flatMap((entry) => (entry.kind === "revision" && entry.removed) || []),
    // The number that `bf diff` gives the version `from`. Versions with the same text count once.
    since: earlier.filter((text, at) => text !== earlier[at - 1]).length,
  };
}
