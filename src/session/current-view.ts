import { BfError } from "../base/errors.ts";
import type { Context } from "./context.ts";
import { chooseIfAny } from "./current-plan.ts";
import { withLanded } from "./landed.ts";
import { openView, type View } from "./view.ts";

/** The current session, with whatever has reached the default branch since it was merged. */
export async function currentView(context: Context): Promise<View> {
  const view = await withLanded(context.repo, await openView(context));
  warnOfDamage(context, view);
  return view;
}

/** Like `currentView`, but with no current session it is the plan that this checkout is building, as for `bf tasks`. */
export async function viewBeingBuilt(context: Context): Promise<View> {
  return currentView(context).catch(async (error: unknown) => {
    const current = error instanceof BfError && error.code === "no-session" && (await chooseIfAny(context));
    if (current) return current.view;
    throw error;
  });
}

export function damageIn({ snapshot }: View): string[] {
  return snapshot.damaged.map(({ path, problem }) => `Skipped ${path}: ${problem}. Restore it with git.`);
}

export function warnOfDamage(context: Context, view: View): void {
  for (const warning of damageIn(view)) context.warn(warning);
}
