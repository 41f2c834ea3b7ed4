// Beside its planning branch, `plan/export`, a session may be on branches that bf reads but never adds a turn to:
//
//   plan/export.review-2   the review branch of its second pull request, with the plan and the record
//   plan/export-amend-1    where release 0.2 kept the turns of an amendment

export interface SideBranch {
  kind: "review" | "amendment";
  /** The name of the planning branch that it belongs to. */
  planning: string;
  number: number;
}

export function reviewBranch(planning: string, number: number): string {
  return `${planning}.review-${number}`;
}

export function sideBranchOf(branch: string): SideBranch | undefined {
  const [, planning, suffix, number] = /^(.+)(\.review|-amend)-(\d{1,6})$/.exec(branch) ?? [];
  if (planning === undefined) return undefined;
  return { kind: suffix === ".review" ? "review" : "amendment", planning, number: Number(number) };
}

/** `plan/export` for itself, and for each of its side branches. */
export function planningBranchOf(branch: string): string {
  return sideBranchOf(branch)?.planning ?? branch;
}
