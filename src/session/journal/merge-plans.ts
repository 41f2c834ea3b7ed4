import { mergeText } from "../../git/merge.ts";
import { tidyPlan } from "../../transcript/plan-hash.ts";
import { type Context, notify } from "../context.ts";

export interface PlanVersions {
  base: string;
  /** What a person made of `base`. */
  edited: string;
  /** What the log has made of `base` meanwhile. */
  latest: string;
}

/** Carries a person's edit over to the latest plan. Where both changed a line, the person's wins: the log has the other. */
export async function mergePlans(context: Context, { base, edited, latest }: PlanVersions): Promise<string> {
  const texts = { base: tidyPlan(base), ours: tidyPlan(edited), theirs: tidyPlan(latest) };
  const { text, clean } = await mergeText(context.repo, texts);
  // The log's own bytes, so that the plan file and its entry stay the same.
  if (clean) return text === texts.theirs ? latest : text;
  notify(context, "Your edit and a newer plan changed the same lines. Yours were kept; `bf diff` shows the others.");
  return (await mergeText(context.repo, texts, { prefer: "ours" })).text;
}
