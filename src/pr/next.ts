// The "Next: …" line after each `bf pr` command.

import { nextMoves } from "../base/hints.ts";
import type { Pull } from "../forge/forge.ts";

/** What a command knows of the pull request. Each leaves out what it has not looked up. */
export interface PullSituation {
  state?: Pull["state"];
  /** Which has the newer plan: this clone (`local`) or the pull request (`remote`). */
  ahead?: "local" | "remote";
  justPushed?: boolean;
  /** How many comments wait to be pulled, to be answered by the lead, and to have their answer posted. */
  unpulled?: number;
  open?: number;
  ready?: number;
}

export function nextOnPull(situation: PullSituation): string {
  return nextMoves(pullMove(situation));
}

function pullMove({ state = "open", ahead, justPushed, unpulled, open, ready }: PullSituation): string {
  if (state !== "open") return state === "merged" ? "handoff" : "pr --new, or reopen it";
  if (justPushed) return "pr pull, once there are comments";
  if (ahead === "remote" || unpulled) return "pr pull";
  if (open) return "draft";
  if (ready) return "pr reply";
  return ahead ? "pr" : "pr status";
}
