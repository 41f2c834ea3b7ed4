import { harmless, oneLine, plural } from "../base/text.ts";
import { columns, lines } from "../terminal/format.ts";
import { nextOnPull } from "./next.ts";
import type { PlanReview, PullStatus, Unanswered } from "./status.ts";
import { placeOf, strangerLines } from "./text.ts";

const WAITS: Record<Unanswered["progress"], string> = {
  unpulled: "not pulled",
  open: "waits for the lead",
  ready: "answer not posted",
};

const AHEAD = {
  local: "This clone has a newer plan than the pull request.",
  remote: "The pull request has an edit of the plan that this clone lacks.",
};

function verdictText({ login, state, access, version, current }: PlanReview): string {
  const who = oneLine(login, 60) + { write: "", none: " (no write access)", unknown: " (access unknown)" }[access];
  const did = `${who} ${state === "approved" ? "approved" : "requested changes to"}`;
  if (current === undefined) return `${did} a version that cannot be found.`;
  if (current) return `${did} the current plan${version ? ` (version ${version})` : ""}.`;
  return `${did} ${version ? `version ${version}` : "an earlier version"}; the plan has changed since.`;
}

export function pullStatusText({ pull, ahead, verdicts, unanswered, strangers }: PullStatus): string {
  const threads = unanswered.map(({ comment, label = "-", progress }) => [
    `  ${label}`,
    WAITS[progress],
    `${placeOf(comment)}: ${oneLine(comment.body, 80) || "requested changes"}`,
  ]);
  return lines([
    oneLine(pull.title, 250),
    harmless(`${pull.url} is ${pull.state === "open" && pull.draft ? "a draft" : pull.state}.`),
    ...(ahead ? [AHEAD[ahead]] : []),
    "",
    ...(verdicts.length > 0 ? verdicts.map(verdictText) : ["Nobody has approved or requested changes."]),
    threads.length > 0
      ? `${plural(threads.length, "thread is", "threads are")} unanswered:`
      : "No thread is unanswered.",
    ...columns(threads),
    ...strangerLines(strangers),
  ]);
}

/** Empty while there is nothing to do but wait for the reviewers. */
export function pullStatusHint({ pull, ahead, unanswered }: PullStatus): string {
  if (pull.state === "open" && !ahead && unanswered.length === 0) return "";
  const count = (wanted: Unanswered["progress"]) => unanswered.filter(({ progress }) => progress === wanted).length;
  const waiting = { unpulled: count("unpulled"), open: count("open"), ready: count("ready") };
  return nextOnPull({ state: pull.state, ahead, ...waiting });
}
