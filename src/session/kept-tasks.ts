// A plan's tasks, kept between runs. `bf status` and `bf show` would otherwise spend a third of their time parsing.
import { BfError } from "../base/errors.ts";
import { shortHash } from "../base/ids.ts";
import { readCache, writeCache } from "../git/cache.ts";
import type { Repo } from "../git/repo.ts";
import { type Plan, tryReadPlan } from "../plan/read.ts";
import type { CurrentPlan } from "./current-plan.ts";

export type PlanTasks = Pick<Plan, "tasks" | "openBoxes">;

/** Undefined for a plan that is too large or too complex to read. */
export function keptTasks(repo: Repo, { name, subject: { text } }: CurrentPlan): PlanTasks | undefined {
  const [key, hash] = [`tasks-${name}`, shortHash(text)];
  const kept = readCache<PlanTasks & { hash: string }>(repo, key);
  if (kept?.hash === hash) return kept;
  const plan = tryReadPlan(text);
  if (plan instanceof BfError) return undefined;
  writeCache(repo, key, { hash, tasks: plan.tasks, openBoxes: plan.openBoxes });
  return plan;
}
