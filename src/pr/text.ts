// What the `bf pr` commands say to a person.

import { bf, nextMoves } from "../base/hints.ts";
import { escapeControls, listOf, oneLine, plural } from "../base/text.ts";
import type { Pull } from "../forge/forge.ts";
import type { CommitLine } from "../git/history.ts";
import { diffForScreen } from "../terminal/diff.ts";
import { columns, lines } from "../terminal/format.ts";
import { renderMarkdown } from "../terminal/markdown.ts";
import type { Screen } from "../terminal/screen.ts";
import { needsAnswer } from "../transcript/standing.ts";
import type { CommentReply } from "./answers.ts";
import type { Stranger } from "./comments.ts";
import type { Published } from "./publish.ts";
import type { Intake, intakeJson } from "./pull.ts";
import type { Outbox, Outcome } from "./reply.ts";
import type { PlanReview, PullStatus, Unanswered } from "./status.ts";

type IntakeJson = ReturnType<typeof intakeJson>;

function commitLines(commits: CommitLine[], target: string): string[] {
  if (commits.length === 0) return ["Nothing to push."];
  const listed = commits.map(({ commit, subject }) => `  ${commit.slice(0, 10)} ${oneLine(subject, 100)}`);
  return [`Would push ${plural(commits.length, "commit")} to ${target}:`, ...listed];
}

/** `login on implementation-plan.md:12`. */
function placeOf({ login, path, line }: { login: string; path?: string | null; line?: number | null }): string {
  const file = path ? ` on ${oneLine(path.slice(path.lastIndexOf("/") + 1), 60)}${line ? `:${line}` : ""}` : "";
  return oneLine(login, 60) + file;
}

export function publishedText(result: Published, dryRun: boolean): string {
  const { action, pushed, outgoing = [], pull, branch, remote } = result;
  const page = escapeControls(`${result.title}\n\n${result.description}`);
  if (dryRun) {
    const would = {
      opened: "Would open a pull request:",
      updated: `Would update ${pull?.url}:`,
      unchanged: `Would leave ${pull?.url} as it is:`,
      pushed: "Would print, for a pull request opened by hand:",
    }[action];
    return escapeControls(lines([...commitLines(outgoing, `${branch} on ${remote}`), would, "", page]));
  }
  if (!pull) return `${page}\n`;
  const did = action === "opened" ? `Opened${pull.draft ? " as a draft" : ""}` : "Updated";
  const head = action === "unchanged" && pushed === 0 ? "Up to date" : did;
  return escapeControls(`${head}: ${pull.url}\n`);
}

export function publishedHint({ pushed, branch, remote, target, noForge }: Published, dryRun: boolean): string {
  const sent = pushed > 0 && `Pushed ${plural(pushed, "commit")} to ${branch} on ${remote}.`;
  const byHand = `Open a pull request from ${branch} into ${target.base} on the remote's site, with the title and description above.`;
  const next = noForge
    ? [noForge.reason, !dryRun && byHand, noForge.hint]
    : [!dryRun && nextMoves("pr answer, once there are comments")];
  return escapeControls([dryRun ? "Nothing was pushed or posted." : sent, ...next].filter(Boolean).join("\n"));
}

const WHY: Record<Stranger["why"], string> = {
  none: "no write access",
  unknown: "the forge does not tell their access",
  bot: "a bot",
};

function strangerLines(strangers: Stranger[]): string[] {
  if (strangers.length === 0) return [];
  const count = strangers.reduce((sum, { comments }) => sum + comments, 0);
  return [
    `Left out ${plural(count, "comment")}; ${bf("pr pull --admit <login>")} lets a person in:`,
    ...strangers.map(({ login, why, comments }) => `  ${oneLine(login, 60)}: ${comments} (${WHY[why]})`),
  ];
}

export function intakeText(intake: IntakeJson): string {
  const rows = intake.comments.map((comment) => {
    const { change } = comment;
    const state = comment.resolved ? ", resolved" : comment.blocking ? ", blocking" : "";
    const what = change + (change === "new" || change === "edited" ? state : "");
    return [comment.finding ?? "-", what, `${placeOf(comment)}: ${oneLine(comment.body, 80)}`];
  });
  const said = (state: string, words: string) => {
    const logins = intake.verdicts
      .filter((review) => review.state === state)
      .map(({ login, access }) => oneLine(login, 60) + (access === "write" ? "" : ` (${WHY[access]})`));
    return logins.length > 0 ? [`${words} by ${listOf(logins)}.`] : [];
  };
  return lines([
    ...(rows.length > 0 ? columns(rows) : ["No new comments."]),
    ...(intake.planChanged ? [`Merged an edit of the plan; ${bf("diff")} shows it.`] : []),
    ...said("changes-requested", "Changes requested"),
    ...said("approved", "Approved"),
    // These words are no finding, so this is the only place where the author sees them.
    ...intake.verdicts
      .filter(({ state, access, body }) => state === "approved" && access === "write" && body.trim() !== "")
      .map(({ login, body }) => `  ${oneLine(login, 60)}: ${oneLine(body, 300)}`),
    ...strangerLines(intake.strangers),
  ]);
}

export function intakeHint({ session }: Intake, dryRun: boolean): string {
  if (dryRun) return "Nothing was fetched or committed.";
  const waiting = session.findings.filter((finding) => finding.raised.kind === "comment" && needsAnswer(finding));
  return (waitingText(waiting.length) || "No comment waits for the lead. ") + nextOnPull({ open: waiting.length });
}

/** A reply in full, under the comment that it answers. A terminal gets it rendered, as the reviewer will. */
export function replyText(screen: Screen, { finding: { label, raised }, text }: CommentReply): string {
  const safe = escapeControls(text);
  // The commit's short id is enough here. Its address would take two lines of every reply.
  const short = safe.replace(/^(.*)\[(`\w+`)\]\(\S+\)/, "$1$2");
  const shown = screen.rich ? renderMarkdown(short, { width: screen.width() - 4, chalk: screen.chalk }) : safe;
  return `${label}  ${placeOf(raised)}: ${oneLine(raised.body, 200)}\n${shown.replace(/^(?=.)/gm, "    ")}`;
}

export function outboxText(screen: Screen, { answers, outgoing }: Outbox, dryRun: boolean): string {
  const shown = answers.map((answer) => `${replyText(screen, answer)}\n`);
  const push = dryRun ? commitLines(outgoing, "the pull request") : [];
  return lines([...(answers.length > 0 ? shown : ["No answer waits to be posted."]), ...push]);
}

/** For `bf pr answer`: the change to the plan, the comments that get no reply, and then the replies. */
export function roundText(screen: Screen, outbox: Outbox, dryRun: boolean): string {
  const { diff, passedOver, isSignedOff } = outbox;
  const change = diff && `The change to the plan:\n${diffForScreen(screen, `${escapeControls(diff)}\n`)}`;
  const unanswered = passedOver.map(
    ({ label, raised }) =>
      `${label}  ${placeOf(raised)}: ${oneLine(raised.body, 200)}\n    Needs no reply, the lead says.\n`,
  );
  const caution = diff && !isSignedOff && `No seat has signed off this text. ${bf("findings --open")} says why.\n`;
  return `\n${[change, caution, ...unanswered, outboxText(screen, outbox, dryRun)].filter(Boolean).join("\n")}`;
}

export function outcomeText({ reply, status, url }: Outcome): string {
  const what = {
    posted: `Posted: ${url}`,
    "already-posted": `Posted before: ${url}`,
    "comment-deleted": "The comment is gone.",
  };
  return escapeControls(`${reply.finding.label}  ${what[status]}\n`);
}

export function outboxHint({ open, unpulled, isOld }: Outbox, dryRun: boolean): string {
  if (dryRun) return `${waitingText(open + unpulled)}Nothing was pushed or posted.`;
  const next = nextOnPull({ open, unpulled, ahead: isOld ? "local" : undefined });
  return unpulled > 0
    ? `${plural(unpulled, "comment is", "comments are")} new or changed. ${next}`
    : waitingText(open) + next;
}

/** A sentence and a space, or nothing if no comment waits. */
function waitingText(count: number): string {
  return count > 0 ? `${plural(count, "comment waits", "comments wait")} for the lead. ` : "";
}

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
    escapeControls(`${pull.url} is ${pull.state === "open" && pull.draft ? "a draft" : pull.state}.`),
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

/** What a command knows of the pull request. Each leaves out what it has not looked up. */
interface PullSituation {
  state?: Pull["state"];
  /** Which has the newer plan: this clone (`local`) or the pull request (`remote`). */
  ahead?: "local" | "remote";
  /** How many comments wait to be pulled, to be answered by the lead, and to have their answer posted. */
  unpulled?: number;
  open?: number;
  ready?: number;
}

/** The "Next: …" line after a `bf pr` command. */
function nextOnPull({ state = "open", ahead, unpulled, open, ready }: PullSituation): string {
  if (state !== "open") return nextMoves(state === "merged" ? "handoff" : "pr --new, or reopen it");
  if (unpulled || open) return nextMoves("pr answer");
  if (ahead === "remote") return nextMoves("pr pull");
  if (ready) return nextMoves("pr reply");
  return nextMoves(ahead ? "pr" : "pr status");
}
