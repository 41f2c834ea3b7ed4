// Takes the author through the replies to a pull request, one at a time, before any is posted.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readText } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { harmless, plural } from "../base/text.ts";
import type { Repo } from "../git/repo.ts";
import { openEditor } from "../terminal/programs.ts";
import { type Asker, answerTo, confirm } from "../terminal/questions.ts";
import type { CommentReply } from "./answers.ts";
import type { Outbox } from "./reply.ts";
import { replyText } from "./text.ts";

/** The replies to post, or undefined if nothing is to be pushed or posted. */
export async function reviewReplies(terminal: Asker, repo: Repo, outbox: Outbox): Promise<CommentReply[] | undefined> {
  const { answers, outgoing, pull } = outbox;
  const commits = plural(outgoing.length, "commit");
  if (answers.length > 0) {
    const push = outgoing.length > 0 ? ` Posting any also pushes ${commits}.` : "";
    terminal.screen.note(harmless(`${plural(answers.length, "reply", "replies")} for ${pull.url}.${push}`));
  }
  const chosen: CommentReply[] = [];
  for (const answer of answers) chosen.push(...(await review(terminal, repo, outbox, answer)));
  if (chosen.length > 0) return chosen;
  return outgoing.length > 0 && (await confirm(terminal, `Push ${commits}, with no reply?`)) ? [] : undefined;
}

/** The reply as it is to be posted, or none. */
async function review(terminal: Asker, repo: Repo, outbox: Outbox, answer: CommentReply): Promise<CommentReply[]> {
  terminal.screen.note(`\n${await replyText(terminal.screen, answer)}`);
  for (;;) {
    const typed = await answerTo(terminal, `Post ${answer.finding.label}? (n skips it, e edits it) [y/N] `);
    if (/^(y|yes|p|post)$/i.test(typed)) return [answer];
    if (/^(|n|no|s|skip)$/i.test(typed)) return [];
    if (!/^(e|edit)$/i.test(typed)) continue;
    const words = await edited(terminal, repo, answer.words);
    // A model's words that were only looked at must not be posted as the author's.
    const changed = words !== "" && words !== answer.words.trim();
    if (!changed) terminal.screen.note("The reply is as it was.");
    return review(terminal, repo, outbox, changed ? await outbox.reword(answer, words) : answer);
  }
}

async function edited({ screen }: Asker, repo: Repo, words: string): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "bf-reply-"));
  const path = join(folder, "reply.md");
  writeFileSync(path, `${words.trim()}\n`);
  // After a failure the file stays, since it may hold the author's words.
  await openEditor(screen, repo, path, `What you saved is in ${path}. Nothing was pushed or posted.`);
  const text = readText(path, { name: path, limit: LIMITS.plan }) ?? "";
  rmSync(folder, { recursive: true, force: true });
  return text.trim();
}
