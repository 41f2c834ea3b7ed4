// `bf adopt`: starts a session from one of the user's own chats in Claude Code or Codex.

import type { NativeChat } from "../../agents/agent.ts";
import { inability } from "../../agents/agent.ts";
import { BfError, interruption, messageOf, usageError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { newId } from "../../base/ids.ts";
import { oneLine } from "../../base/text.ts";
import { SessionBranch } from "../../git/branch.ts";
import { rescueText } from "../../git/local.ts";
import { projectNamed } from "../../session/changes/filing.ts";
import { ChatMemory } from "../../session/chat-memory.ts";
import type { Context } from "../../session/context.ts";
import { withSessionLock } from "../../session/journal/locking.ts";
import { startSession } from "../../session/journal/open.ts";
import { storable } from "../../session/journal/stamp.ts";
import { KEPT_NOTE, keepHandoff } from "../../session/private-handoffs.ts";
import type { Seat } from "../../transcript/entry.ts";
import { replay } from "../../transcript/replay.ts";
import { agentOf, seatNamed, takeAttendance } from "../seats/attendance.ts";
import { replyWithoutFooter } from "../turn/messages.ts";
import { composePrompt } from "../turn/prompt.ts";
import { callAgent } from "../turn/speak.ts";

/** The user's own chats in this folder, newest first. */
export async function listChats(context: Context, { seat, limit }: { seat?: string; limit: number }) {
  const found = await findChats(context, seat, limit);
  const chats = found.map(({ id, seat, title, updatedAt }) => ({
    id,
    seat: seat.name,
    title,
    updatedAt: updatedAt.toISOString(),
  }));
  return { json: { chats } };
}

/** How many chats are searched for a pasted id before all of them are. */
const RECENT = 20;

interface AdoptableChat extends NativeChat {
  seat: Seat;
}

/**
 * The chats that the user began in this folder or at the top of the repository, newest first, each with the first seat
 * that can take it. `seat` limits the search to that seat's CLI.
 */
async function findChats(context: Context, seat: string | undefined, limit: number): Promise<AdoptableChat[]> {
  const { config, repo, cwd } = context;
  const named = seat === undefined ? undefined : seatNamed(config.seats, seat);
  const unable = (named ? [named] : config.seats).map(({ agent }) => inability(context.agents.get(agent), "adopt"));
  if (unable.every(Boolean)) {
    throw new BfError("cannot-adopt", `${unable[0]}.`, {
      hint: `Have that chat write a summary to a file, and send that with ${bf("ask --file")}.`,
    });
  }
  const present = named ? [named.name] : takeAttendance(context, config.seats).present;
  const chats = new Map<string, AdoptableChat>();
  for (const taker of config.seats.filter(({ name }) => present.includes(name))) {
    for (const folder of new Set([cwd, repo.root])) {
      for (const chat of await agentOf(context, taker).listChats(folder, limit)) {
        if (!chats.has(chat.id)) chats.set(chat.id, { ...chat, seat: taker });
      }
    }
  }
  return [...chats.values()].sort((a, b) => +b.updatedAt - +a.updatedAt).slice(0, limit);
}

/** The chat whose id is, or starts with, `typed`. */
async function chatNamed(context: Context, seat: string | undefined, typed: string): Promise<AdoptableChat> {
  // A whole id cannot be ambiguous, and one pasted from the list is recent: older chats need not be opened.
  const pasted = (await findChats(context, seat, RECENT)).find(({ id }) => id === typed);
  if (pasted) return pasted;
  const all = await findChats(context, seat, Number.POSITIVE_INFINITY);
  const [chat, ...others] = all.filter(({ id }) => typed !== "" && id.toLowerCase().startsWith(typed.toLowerCase()));
  if (chat && others.length === 0) return chat;
  if (chat) {
    const rows = [chat, ...others].slice(0, 20).map(({ id, seat, title }) => `  ${id}  @${seat.name}  ${title}`);
    throw usageError(
      "ambiguous-chat",
      `Several chats start with "${typed}":\n${rows.join("\n")}`,
      "Type more of the id.",
    );
  }
  throw new BfError("unknown-chat", `No chat of yours in this folder has the id "${oneLine(typed, 60)}".`, {
    hint: `${bf("adopt")} lists them. Run it in the folder where the chat began.`,
  });
}

/**
 * Forks the chat, and has the fork write a summary for the other seats. The session is made only once that has worked.
 * `input.id` is the chat's id, or the start of it.
 */
export async function adopt(context: Context, input: { id: string; seat?: string; title?: string; project?: string }) {
  const { repo, config } = context;
  const { id, seat } = await chatNamed(context, input.seat, input.id);
  // The session has no name yet, so a made-up one is used to check that a branch can be written before a call is spent.
  const probe = newId();
  const [project] = await Promise.all([
    projectNamed(context, input.project),
    new SessionBranch(repo, probe, config.branchPrefix + probe).checkWritable(),
  ]);
  // It is composed as for a new chat, so it has the council's rules. The fork keeps those for all its later turns.
  const task = { kind: "handoff", for: seat.name, adopted: true } as const;
  const session = { ...replay([]), seats: config.seats };
  const prompt = composePrompt({ context, session, seat: seat.name, task, withPrecedent: false }, [], undefined).text;
  const result = await callAgent(context, seat, task, { prompt, chat: { mode: "fork", id } });
  if (!result.ok) {
    const { kind, message, remedy } = result.failure;
    const untouched = "No session was made, and your chat is as it was.";
    if (kind === "interrupted") throw interruption(`Interrupted. ${untouched}`);
    const remedies: Partial<Record<typeof kind, string>> = {
      "context-overflow": "Open the chat in its own CLI, run /compact there, and adopt it again.",
      "chat-missing": `${bf("adopt")} lists the chats that are there.`,
    };
    throw new BfError("adopt-failed", `@${seat.name}: ${message}`, {
      hint: `${remedies[kind] ?? remedy} ${untouched}`,
    });
  }

  const body = storable(context, replyWithoutFooter(result.messages));
  const typed = input.title?.trim();
  const title = typed || titleFromSummary(body);
  const journal = await startSession(context, { title, project }).catch((error: unknown) => {
    const path = rescueText(`handoff-${probe}.md`, body);
    const known = error instanceof BfError ? error : undefined;
    const hint = `${known?.hint ?? ""} No session was made.${path ? ` The handoff is in ${path}.` : ""}`.trim();
    throw new BfError(known?.code ?? "adopt-failed", messageOf(error), { hint, exit: known?.exit, cause: error });
  });
  const summary = await withSessionLock(journal, false, async () => {
    // The entry has the sentence that became the title, so that undoing the entry takes the title back too.
    const note = typed ? KEPT_NOTE : `${title}\n\n${KEPT_NOTE}`;
    const content = { kind: "handoff", for: seat.name, reason: "adopt", usage: result.usage, body: note } as const;
    const entryId = newId();
    keepHandoff(repo, entryId, body);
    const entry = { ...(await journal.keep(content, { by: seat.name, id: entryId })), body };
    new ChatMemory(journal.local, seat).save(journal.session, { chat: result.chat, entries: [entry.id] });
    context.emit({ type: "turn-end", seat: seat.name, entry, session: journal.session });
    return entry;
  });
  return { name: journal.name, session: journal.session, summary };
}

/**
 * The first sentence of the summary's Goal, or of the summary. The chat's own title is not used: it is made of the
 * user's private words, which must stay out of git.
 */
function titleFromSummary(summary: string): string {
  const lines = summary
    .slice(0, 4000)
    .split("\n")
    .map((line) =>
      line
        .replace(/[*`]/g, "")
        .replace(/^[\s>#+-]+/, "")
        .trim(),
    );
  const heading = /^(?:\d\. )?goal(?::|$)/i;
  const from = Math.max(
    0,
    lines.findIndex((line) => heading.test(line)),
  );
  const goal =
    lines
      .slice(from)
      .map((line) => line.replace(heading, "").trim())
      .find(Boolean) ?? "";
  return oneLine(goal.split(/[.!?](?: |$)/, 1)[0] ?? "", 80);
}
