// Shows the author the replies to a pull request, and asks before any is posted.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BfError, usageError } from "../base/errors.ts";
import { readText } from "../base/files.ts";
import { bf } from "../base/hints.ts";
import { LIMITS } from "../base/limits.ts";
import { escapeControls, plural } from "../base/text.ts";
import type { Repo } from "../git/repo.ts";
import { openEditor } from "../terminal/programs.ts";
import { type Asker, answerTo, canAsk, confirm } from "../terminal/questions.ts";
import type { CommentReply } from "./answers.ts";
import type { Outbox } from "./reply.ts";
import { outboxText, replyText, roundText } from "./text.ts";

/** A command's `--yes` and `--dry-run`, and where it asks and prints. */
interface Consent {
  yes: boolean;
  dryRun: boolean;
  terminal: Asker;
  print(text: string): void;
}

/** For `bf pr answer`: shows the change and the replies, and asks once. Returns the replies to post. */
export async function approveRound(outbox: Outbox, consent: Consent): Promise<CommentReply[]> {
  const { terminal, dryRun, print } = consent;
  const shown = roundText(terminal.screen, outbox, dryRun);
  const mustAsk = needsConsent(outbox, consent);
  // Whoever is asked must have seen it, even if stdout is a pipe or JSON.
  if (mustAsk && canAsk(terminal)) {
    terminal.screen.note(shown);
    await confirmAll(terminal, outbox);
  } else {
    print(shown);
    if (mustAsk) throw needsYes("pr answer");
  }
  return outbox.answers;
}

/** For `bf pr reply`: asks about each reply. Returns those to post. */
export async function approveReplies(outbox: Outbox, repo: Repo, consent: Consent): Promise<CommentReply[]> {
  const { terminal, dryRun, print } = consent;
  const mustAsk = needsConsent(outbox, consent);
  if (mustAsk && canAsk(terminal)) return reviewReplies(terminal, repo, outbox);
  print(outboxText(terminal.screen, outbox, dryRun));
  if (mustAsk) throw needsYes("pr reply");
  return outbox.answers;
}

/** Whether there is something to push or post that no flag has allowed. */
function needsConsent({ answers, outgoing }: Outbox, { dryRun, yes }: Consent): boolean {
  return !dryRun && !yes && answers.length + outgoing.length > 0;
}

/** The refusal to post where nobody can be asked. */
function needsYes(command: string): BfError {
  const hint = `Run ${bf(`${command} --yes`)} to post. Nothing was pushed or posted.`;
  return usageError("needs-yes", "There is no terminal on which to ask before posting.", hint);
}

/** The replies to post. With none, only the commits are pushed. It throws `declined` if the author wants neither. */
async function reviewReplies(terminal: Asker, repo: Repo, outbox: Outbox): Promise<CommentReply[]> {
  const { answers, outgoing, pull } = outbox;
  const commits = plural(outgoing.length, "commit");
  if (answers.length > 0) {
    const push = outgoing.length > 0 ? ` Posting any also pushes ${commits}.` : "";
    terminal.screen.note(escapeControls(`${plural(answers.length, "reply", "replies")} for ${pull.url}.${push}`));
  }
  const chosen: CommentReply[] = [];
  for (const answer of answers) chosen.push(...(await review(terminal, repo, outbox, answer)));
  if (chosen.length > 0) return chosen;
  if (outgoing.length > 0 && (await confirm(terminal, `Push ${commits}, with no reply?`))) return [];
  throw new BfError("declined", "Nothing was pushed or posted.", { hint: "The answers, and your edits, are kept." });
}

/** Asks once for everything, which the caller has shown. It throws `declined` on a no. */
async function confirmAll(terminal: Asker, { answers, outgoing }: Outbox): Promise<void> {
  const steps = [
    outgoing.length > 0 && "publish this version",
    answers.length > 0 && `post ${plural(answers.length, "reply", "replies")}`,
  ];
  const question = `${steps.filter(Boolean).join(" and ")}?`;
  if (await confirm(terminal, question.replace(/^p/, "P"))) return;
  throw new BfError("declined", "Nothing was pushed or posted.", {
    hint: `The answers are kept. ${bf("pr reply")} lets you edit or skip each.`,
  });
}

/** The reply as it is to be posted, or none. */
async function review(terminal: Asker, repo: Repo, outbox: Outbox, answer: CommentReply): Promise<CommentReply[]> {
  terminal.screen.note(`\n${replyText(terminal.screen, answer)}`);
  for (;;) {
    const typed = await answerTo(terminal, `Post ${answer.finding.label}? (n skips it, e edits it) [y/N] `);
    if (/^(y|yes|p|post)$/i.test(typed)) return [answer];
    if (/^(|n|no|s|skip)$/i.test(typed)) return [];
    if (!/^(e|edit)$/i.test(typed)) continue;
    const words = await editInEditor(terminal, repo, answer.words);
    // A model's words that were only looked at must not be posted as the author's.
    const changed = words !== "" && words !== answer.words.trim();
    if (!changed) terminal.screen.note("The reply is as it was.");
    return review(terminal, repo, outbox, changed ? await outbox.reword(answer, words) : answer);
  }
}

async function editInEditor({ screen }: Asker, repo: Repo, words: string): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "bf-reply-"));
  const path = join(folder, "reply.md");
  writeFileSync(path, `${words.trim()}\n`);
  // After a failure the file stays, since it may hold the author's words.
  await openEditor(screen, repo, path, `What you saved is in ${path}. Nothing was pushed or posted.`);
  const text = readText(path, { name: path, limit: LIMITS.plan }) ?? "";
  rmSync(folder, { recursive: true, force: true });
  return text.trim();
}
