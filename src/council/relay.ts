// Replacing a seat's native chat with a fresh one, which a committed handoff briefs.

import { interruption } from "../base/errors.ts";
import { ChatMemory, type Memory } from "../session/chat-memory.ts";
import { notify } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { BF, type Entry, type Seat } from "../transcript/entry.ts";
import { renderHandoff } from "../transcript/pages/handoff.ts";
import { agentMark } from "../transcript/seating.ts";
import { replyWithoutFooter } from "./turn/messages.ts";
import { speak } from "./turn/speak.ts";

interface Relay {
  reason: "relay" | "overflow" | "context";
  /** The seats that may write the handoff, in order of choice. If none can, code does. */
  writers: readonly Seat[];
  thread?: string;
  /** Turns that the seat must not hear of yet. */
  hidden?: readonly Entry[];
}

export async function relay(journal: Journal, seat: Seat, options: Relay): Promise<Entry> {
  const handoff = await writeHandoff(journal, seat, options);
  new ChatMemory(journal.local, seat).forget();
  return handoff;
}

/** The seat itself, then its peers. */
export function writersFor({ session }: Journal, seat: Seat): Seat[] {
  return [seat, ...session.seats.filter(({ name }) => name !== seat.name)];
}

/** Between threads: relays each seat whose context is fuller than the config allows. */
export async function relayFullSeats(journal: Journal): Promise<void> {
  const { relayAt } = journal.context.config;
  if (relayAt === undefined) return;
  for (const seat of journal.session.seats) {
    // The chat's own last reply: after a sync, the seat's latest in the log may come from a teammate's chat.
    const last = journal.session.byId.get(chatOf(journal, seat)?.entries.at(-1) ?? "");
    const { context, window } = (last?.by === seat.name && "usage" in last && last.usage) || {};
    if (!context || !window || context / window < relayAt) continue;
    const share = Math.round((context / window) * 100);
    notify(journal.context, `@${seat.name} has used ${share}% of its context. Relaying it to a fresh chat.`);
    // A handoff sums up all that came before it, so it must not join a thread that replays before some of that.
    const { work, entries } = journal.session;
    const thread = entries.at(-1)?.thread === work?.thread.id ? work?.thread.id : undefined;
    await relay(journal, seat, { reason: "context", writers: writersFor(journal, seat), thread });
  }
}

function chatOf({ local, session, context }: Journal, seat: Seat): Memory | undefined {
  return context.agents.get(seat.agent)?.installed() ? new ChatMemory(local, seat).recall(session).memory : undefined;
}

async function writeHandoff(
  journal: Journal,
  seat: Seat,
  { reason, writers, thread, hidden = [] }: Relay,
): Promise<Entry> {
  const about = { kind: "handoff", for: seat.name, reason } as const;
  // A seat with no native chat knows only what the log says, which code can sum up for nothing.
  for (const writer of writers.filter((candidate) => chatOf(journal, candidate))) {
    const agent = agentMark(journal.session, writer.name);
    const said = await speak(journal, {
      session: journal.session,
      seat: writer.name,
      task: { kind: "handoff", for: seat.name, adopted: false },
      hidden,
      thread,
      read: async (messages, usage) => ({ ...about, usage, agent, body: replyWithoutFooter(messages) }),
    });
    if ("entry" in said) return said.entry;
    if (said.failure.kind === "interrupted") {
      throw interruption(`Interrupted. @${seat.name} keeps its native chat.`);
    }
    notify(journal.context, `@${writer.name} could not write the handoff: ${said.failure.message}`);
  }
  return journal.keep({ ...about, body: renderHandoff(journal.session, hidden) }, { by: BF, thread });
}
