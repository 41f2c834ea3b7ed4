import { harmless, oneLine, plural } from "../base/text.ts";
import type { PlanReview, PullStatus, Unanswered } from "../pr/status.ts";
import { columns, lines } from "./format.ts";
import { placeOf, pullJson, strangerLines } from "./pr.ts";

const WAITS: Record<Unanswered["progress"], { state: string; next: string }> = {
  unpulled: { state: "not pulled", next: "bf pr pull" },
  open: { state: "waits for the lead", next: "bf draft" },
  ready: { state: "answer not posted", next: "bf pr reply" },
};

const AHEAD = {
  local: "This clone has a newer plan than the pull request.",
  remote: "The pull request has an edit of the plan that this clone lacks.",
};

export function pullStatusJson({ pull, plan, ahead, verdicts, unanswered, strangers }: PullStatus) {
  return {
    pull: pullJson(pull),
    plan: plan ?? null,
    ahead: ahead ?? null,
    verdicts: verdicts.map(({ login, state, access, url, at, commit = null, ...seen }) => {
      const { plan = null, version = null, current = null } = seen;
      return { login, state, access, url, at, commit, plan, version, current };
    }),
    unanswered: unanswered.map(({ comment, label = null, progress }) => {
      const { source, login, url, path = null, line = null, body, blocking } = comment;
      return { finding: label, progress, source, login, url, path, line, body, blocking };
    }),
    strangers,
  };
}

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
    WAITS[progress].state,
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

export function pullStatusHint({ pull, ahead, unanswered }: PullStatus): string | undefined {
  if (pull.state !== "open") return pull.state === "merged" ? "Next: bf handoff" : "Next: reopen it, or bf pr --new";
  if (ahead === "remote") return "Next: bf pr pull";
  const first = (["unpulled", "open", "ready"] as const).find((at) =>
    unanswered.some(({ progress }) => progress === at),
  );
  return first ? `Next: ${WAITS[first].next}` : ahead && "Next: bf pr";
}
