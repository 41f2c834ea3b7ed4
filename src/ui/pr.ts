// What the `bf pr` commands print, as text and as JSON. The fields are a promise; see docs/pull-requests.md.
import { harmless, listOf, oneLine, plural } from "../base/text.ts";
import type { Pull } from "../forge/forge.ts";
import type { CommentReply } from "../pr/answers.ts";
import type { Published } from "../pr/publish.ts";
import type { Intake } from "../pr/pull.ts";
import type { Outbox, Outcome } from "../pr/reply.ts";
import type { Stranger, Update } from "../pr/survey.ts";
import type { CommitLine } from "../store/history.ts";
import { needsAnswer } from "../transcript/standing.ts";
import { columns, lines } from "./format.ts";

export function pullJson({ repository, number, url, state, draft, title }: Pull) {
  return { repository, number, url, state, draft, title };
}

function commitLines(commits: CommitLine[], target: string): string[] {
  if (commits.length === 0) return ["Nothing to push."];
  const listed = commits.map(({ commit, subject }) => `  ${commit.slice(0, 10)} ${oneLine(subject, 100)}`);
  return [`Would push ${plural(commits.length, "commit")} to ${target}:`, ...listed];
}

/** `login on implementation-plan.md:12`. */
export function placeOf({ login, path, line }: { login: string; path?: string; line?: number }): string {
  const file = path ? ` on ${oneLine(path.slice(path.lastIndexOf("/") + 1), 60)}${line ? `:${line}` : ""}` : "";
  return oneLine(login, 60) + file;
}

export function publishedJson({ noForge, pull, ...rest }: Published, dryRun: boolean) {
  return { dryRun, ...rest, pull: pull ? pullJson(pull) : null };
}

export function publishedText(result: Published, dryRun: boolean): string {
  const { action, pushed, outgoing = [], pull, branch, remote } = result;
  const page = harmless(`${result.title}\n\n${result.description}`);
  if (dryRun) {
    const would = {
      opened: "Would open a pull request:",
      updated: `Would update ${pull?.url}:`,
      unchanged: `Would leave ${pull?.url} as it is:`,
      pushed: "Would print, for a pull request opened by hand:",
    }[action];
    return harmless(lines([...commitLines(outgoing, `${branch} on ${remote}`), would, "", page]));
  }
  if (!pull) return `${page}\n`;
  const did = action === "opened" ? `Opened${pull.draft ? " as a draft" : ""}` : "Updated";
  const head = action === "unchanged" && pushed === 0 ? "Up to date" : did;
  return harmless(`${head}: ${pull.url}\n`);
}

export function publishedHint({ pushed, branch, remote, noForge }: Published, dryRun: boolean): string {
  const sent = pushed > 0 && `Pushed ${plural(pushed, "commit")} to ${branch} on ${remote}.`;
  const byHand = `Open a pull request from ${branch} on the remote's site, with the title and description above.`;
  const next = noForge
    ? [noForge.reason, !dryRun && byHand, noForge.hint]
    : [!dryRun && "Next, once there are comments: bf pr pull"];
  return harmless([dryRun ? "Nothing was pushed or posted." : sent, ...next].filter(Boolean).join("\n"));
}

const WHY: Record<Stranger["why"], string> = {
  none: "no write access",
  unknown: "the forge does not tell their access",
  bot: "a bot",
};

export function strangerLines(strangers: Stranger[]): string[] {
  if (strangers.length === 0) return [];
  const count = strangers.reduce((sum, { comments }) => sum + comments, 0);
  return [
    `Left out ${plural(count, "comment")}; \`bf pr pull --admit <login>\` lets a person in:`,
    ...strangers.map(({ login, why, comments }) => `  ${oneLine(login, 60)}: ${comments} (${WHY[why]})`),
  ];
}

function labelOf({ session }: Intake, { content }: Update): string | undefined {
  return session.findings.find(({ raised }) => raised.kind === "comment" && raised.source === content.source)?.label;
}

export function intakeJson(intake: Intake, dryRun: boolean) {
  const { pull, updates, strangers, verdicts, planChanged } = intake;
  const comments = updates.map((update) => {
    const { source, login, url, path = null, line = null, body, blocking = false, resolved = false } = update.content;
    const finding = labelOf(intake, update) ?? null;
    return { change: update.change, finding, source, login, url, path, line, body, blocking, resolved };
  });
  const given = verdicts.map(({ login, state, access }) => ({ login, state, access }));
  return { dryRun, pull: pullJson(pull), comments, strangers, verdicts: given, planChanged };
}

export function intakeText(intake: Intake): string {
  const rows = intake.updates.map((update) => {
    const { change, content } = update;
    const state = content.resolved ? ", resolved" : content.blocking ? ", blocking" : "";
    const what = change + (change === "new" || change === "edited" ? state : "");
    return [labelOf(intake, update) ?? "-", what, `${placeOf(content)}: ${oneLine(content.body, 80)}`];
  });
  const said = (state: string, words: string) => {
    const logins = intake.verdicts
      .filter((review) => review.state === state)
      .map(({ login, access }) => oneLine(login, 60) + (access === "write" ? "" : ` (${WHY[access]})`));
    return logins.length > 0 ? [`${words} by ${listOf(logins)}.`] : [];
  };
  return lines([
    ...(rows.length > 0 ? columns(rows) : ["No new comments."]),
    ...(intake.planChanged ? ["Merged an edit of the plan; `bf diff` shows it."] : []),
    ...said("changes-requested", "Changes requested"),
    ...said("approved", "Approved"),
    ...strangerLines(intake.strangers),
  ]);
}

export function intakeHint({ session }: Intake, dryRun: boolean): string {
  if (dryRun) return "Nothing was fetched or committed.";
  const waiting = session.findings.filter((finding) => finding.raised.kind === "comment" && needsAnswer(finding));
  if (waiting.length === 0) return "No comment waits for the lead. Next: bf pr status";
  return `${plural(waiting.length, "comment waits", "comments wait")} for the lead. Next: bf draft`;
}

/** Each reply in full, under the comment that it answers. */
export function outboxText({ answers, outgoing }: Outbox, dryRun: boolean): string {
  const shown = answers.flatMap(({ finding: { label, raised }, text }) => [
    `${label}  ${placeOf(raised)}: ${oneLine(raised.body, 200)}`,
    harmless(text).replace(/^(?=.)/gm, "    "),
    "",
  ]);
  const push = dryRun ? commitLines(outgoing, "the pull request") : [];
  return lines([...(answers.length > 0 ? shown : ["No answer waits to be posted."]), ...push]);
}

export function outboxQuestion({ answers, outgoing, pull }: Outbox): string {
  const steps = [
    outgoing.length > 0 ? `push ${plural(outgoing.length, "commit")}` : [],
    answers.length > 0 ? `post ${plural(answers.length, "reply", "replies")}` : [],
  ].flat();
  return harmless(`${listOf(steps).replace(/^p/, "P")} to ${pull.url}?`);
}

export function outcomeText({ answer, status, url }: Outcome): string {
  const what = { posted: `Posted: ${url}`, "already-posted": `Posted before: ${url}` };
  return harmless(`${answer.finding.label}  ${status === "comment-deleted" ? "The comment is gone." : what[status]}\n`);
}

export function outboxJson({ pull, answers, outgoing, open, unpulled }: Outbox, outcomes: Outcome[], dryRun: boolean) {
  const all: { answer: CommentReply; status: string; url?: string }[] =
    outcomes.length > 0 ? outcomes : answers.map((answer) => ({ answer, status: "not-posted" }));
  const replies = all.map(({ answer: { finding, source, action, text }, status, url = null }) => {
    return { finding: finding.label, source, login: finding.raised.login, action, text, status, url };
  });
  return { dryRun, pull: pullJson(pull), outgoing, replies, open, unpulled };
}

export function outboxHint({ open, unpulled }: Outbox): string {
  if (unpulled > 0) return `${plural(unpulled, "comment is", "comments are")} new or changed. Next: bf pr pull`;
  if (open > 0) return `${plural(open, "comment waits", "comments wait")} for the lead. Next: bf draft`;
  return "Next: bf pr status";
}
