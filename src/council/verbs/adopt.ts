import { inability } from "../../agents/abilities.ts";
import type { NativeChat } from "../../agents/agent.ts";
import { BfError, interruption, messageOf, usageError } from "../../base/errors.ts";
import { newId } from "../../base/ids.ts";
import { oneLine } from "../../base/text.ts";
import { SessionBranch } from "../../git/branch.ts";
import { rescueText } from "../../git/rescue.ts";
import { ChatMemory } from "../../session/chat-memory.ts";
import type { Context } from "../../session/context.ts";
import { projectNamed } from "../../session/filing.ts";
import type { Journal } from "../../session/journal/journal.ts";
import { withSessionLock } from "../../session/journal/locking.ts";
import { startSession } from "../../session/journal/open.ts";
import { storable } from "../../session/journal/stamp.ts";
import type { Entry, Seat } from "../../transcript/entry.ts";
import { replay } from "../../transcript/replay.ts";
import { composePrompt } from "../prompt/compose.ts";
import { agentOf, seatNamed, takeAttendance } from "../seats.ts";
import { replyWithoutFooter } from "../turn/messages.ts";
import { callAgent } from "../turn/speak.ts";

/** How many chats are searched for a pasted id before all of them are. */
const RECENT = 20;

export interface Adoptable extends NativeChat {
  seat: Seat;
}

export interface ChatSearch {
  /** Where the user is. Chats begun at the top of the repository count too. */
  cwd: string;
  seat?: string;
}

/** The user's own chats, newest first, each with the first seat that can take it. */
export async function adoptable(context: Context, { cwd, seat }: ChatSearch, limit: number): Promise<Adoptable[]> {
  const { config, repo } = context;
  const named = seat === undefined ? undefined : seatNamed(config.seats, seat);
  const unable = (named ? [named] : config.seats).map(({ agent }) => inability(context.agents.get(agent), "adopt"));
  if (unable.every(Boolean)) {
    throw new BfError("cannot-adopt", `${unable[0]}.`, {
      hint: "Have that chat write a summary to a file, and send that with `bf ask --file`.",
    });
  }
  const present = named ? [named.name] : takeAttendance(context, config.seats).present;
  const chats = new Map<string, Adoptable>();
  for (const taker of config.seats.filter(({ name }) => present.includes(name))) {
    for (const folder of new Set([cwd, repo.root])) {
      for (const chat of await agentOf(context, taker).listChats(folder, limit)) {
        if (!chats.has(chat.id)) chats.set(chat.id, { ...chat, seat: taker });
      }
    }
  }
  return [...chats.values()].sort((a, b) => +b.updatedAt - +a.updatedAt).slice(0, limit);
}

/** By its id, or the start of it. */
export async function chatNamed(context: Context, search: ChatSearch, typed: string): Promise<Adoptable> {
  // A whole id cannot be ambiguous, and one pasted from the list is recent: older chats need not be opened.
  const pasted = (await adoptable(context, search, RECENT)).find(({ id }) => id === typed);
  if (pasted) return pasted;
  const all = await adoptable(context, search, Number.POSITIVE_INFINITY);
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
    hint: "`bf adopt` lists them. Run it in the folder where the chat began.",
  });
}

/** Forks the chat and has it write a handoff. Only with that in hand is a session made. */
export async function adopt(
  context: Context,
  { id, seat }: Adoptable,
  about: { title?: string; project?: string },
): Promise<{ journal: Journal; handoff: Entry }> {
  const { repo, config } = context;
  const probe = newId();
  const [project] = await Promise.all([
    projectNamed(context, about.project),
    new SessionBranch(repo, probe, config.branchPrefix + probe).checkWritable(),
  ]);
  // With no memory, the prompt carries the council's rules, which the fork then has for all its later turns.
  const task = { kind: "handoff", for: seat.name, adopted: true } as const;
  const session = { ...replay([]), seats: config.seats };
  const prompt = composePrompt({ context, session, seat: seat.name, task }, [], undefined).text;
  const result = await callAgent(context, seat, task, { prompt, chat: { mode: "fork", id } });
  if (!result.ok) {
    const { kind, message, remedy } = result.failure;
    const untouched = "No session was made, and your chat is as it was.";
    if (kind === "interrupted") throw interruption(`Interrupted. ${untouched}`);
    const remedies: Partial<Record<typeof kind, string>> = {
      "context-overflow": "Open the chat in its own CLI, run /compact there, and adopt it again.",
      "chat-missing": "`bf adopt` lists the chats that are there.",
    };
    throw new BfError("adopt-failed", `@${seat.name}: ${message}`, {
      hint: `${remedies[kind] ?? remedy} ${untouched}`,
    });
  }

  const body = storable(context, replyWithoutFooter(result.messages));
  const journal = await startSession(context, { title: about.title?.trim() || goalOf(body), project }).catch(
    (error: unknown) => {
      const path = rescueText(`handoff-${probe}.md`, body);
      const known = error instanceof BfError ? error : undefined;
      const hint = `${known?.hint ?? ""} No session was made.${path ? ` The handoff is in ${path}.` : ""}`.trim();
      throw new BfError(known?.code ?? "adopt-failed", messageOf(error), { hint, exit: known?.exit, cause: error });
    },
  );
  const handoff = await withSessionLock(journal, false, async () => {
    const content = { kind: "handoff", for: seat.name, reason: "adopt", usage: result.usage, body } as const;
    const entry = await journal.keep(content, { by: seat.name });
    new ChatMemory(journal.local, seat).save(journal.session, { chat: result.chat, entries: [entry.id] });
    context.emit({ type: "turn-end", seat: seat.name, entry, session: journal.session });
    return entry;
  });
  return { journal, handoff };
}

/** A title from the handoff's first sentence. The chat's own title is the user's words, which must stay out of git. */
function goalOf(handoff: string): string {
  const lines = handoff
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
