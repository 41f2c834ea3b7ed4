// The names that a session and its branches may have.

import { BfError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { oneLine } from "../base/text.ts";

const SESSION_NAME = /^[a-z0-9][a-z0-9._-]{0,199}$/i;

/** Whether `name` is safe in a path or a command. Names are read from refs and trees that a stranger may have written. */
export function isSessionName(name: string): boolean {
  return SESSION_NAME.test(name) && !name.includes("..");
}

export function checkSessionName(name: string): string {
  if (isSessionName(name)) return name;
  throw new BfError("bad-session-name", `${JSON.stringify(oneLine(name, 60))} cannot be the name of a session.`, {
    hint: `Names have letters, digits, dots, dashes and underscores. List the sessions with ${bf("sessions")}.`,
  });
}

/** What `git check-ref-format --branch` refuses. */
const BAD_BRANCH = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|^-|(^|\/)(\.|\/|$)|\.lock(\/|$)|\.$/u;

export function isBranchName(text: string): boolean {
  return !BAD_BRANCH.test(text);
}

/** True for the session `export` and the branch `plan/export` or `team-export`, but not `reexport`. */
export function isNamedFor(branch: string, name: string): boolean {
  return name !== "" && branch.endsWith(name) && /[^a-z0-9]/i.test(branch.at(-name.length - 1) ?? "a");
}

/**
 * Beside its planning branch, `plan/export`, a session may be on branches that bf reads but never adds a turn to:
 *
 *     plan/export.review-2   the review branch of its second pull request, with the plan and the record
 *     plan/export-amend-1    where release 0.2 kept the turns of an amendment
 */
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
