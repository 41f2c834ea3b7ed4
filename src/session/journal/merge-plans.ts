import { plainPlan } from "../../transcript/plan-hash.ts";
import { notify, type Workspace } from "../workspace.ts";

export interface PlanVersions {
  base: string;
  /** What a person made of `base`. */
  edited: string;
  /** What the log has made of `base` meanwhile. */
  latest: string;
}

/** Carries a person's edit over to the latest plan. Where both changed a line, the person's wins: the log has the other. */
export async function mergePlans(workspace: Workspace, versions: PlanVersions): Promise<string> {
  const [base, edited, latest] = [plainPlan(versions.base), plainPlan(versions.edited), plainPlan(versions.latest)];
  if (edited === base || edited === latest) return versions.latest;
  if (latest === base) return versions.edited;
  const { diff3Merge } = await import("node-diff3");
  const regions = diff3Merge(edited.split("\n"), base.split("\n"), latest.split("\n"));
  if (regions.some(({ conflict }) => conflict)) {
    notify(
      workspace,
      "Your edit and a newer plan changed the same lines. Yours were kept; `bf diff` shows the others.",
    );
  }
  return `${regions.flatMap(({ ok, conflict }) => ok ?? conflict?.a ?? []).join("\n")}\n`;
}
