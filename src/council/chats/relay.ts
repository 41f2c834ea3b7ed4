// A relay replaces a seat's native chat with a new one, which starts from a summary of the old. The summary is
// committed, as an entry of the kind `handoff`. `bf relay` asks for one, and so does a chat that is full.

import { BfError, interruption } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import type { Memory } from "../../session/chat-memory.ts";
import { ChatMemory } from "../../session/chat-memory.ts";
import type { Context } from "../../session/context.ts";
import { notify } from "../../session/context.ts";
import type { Journal } from "../../session/journal/journal.ts";
import { withSessionLock } from "../../session/journal/locking.ts";
import { openJournal } from "../../session/journal/open.ts";
import { storable } from "../../session/journal/stamp.ts";
import { beganWithAdoption, KEPT_NOTE, keepHandoff } from "../../session/private-handoffs.ts";
import type { Entry, Seat } from "../../transcript/entry.ts";
import { BF } from "../../transcript/entry.ts";
import { agentMark } from "../../transcript/seating.ts";
import { nextStep } from "../next-step.ts";
import { seatNamed } from "../seats/attendance.ts";
import { replyWithoutFooter } from "../turn/messages.ts";
import { isShownToSeat } from "../turn/prompt-log.ts";
import { speak } from "../turn/speak.ts";
import { renderHandoff } from "./log-handoff.ts";

/** `bf relay`. If a council is running, this waits for the end of its turn. */
export async function relaySeat(context: Context, typed: string): Promise<{ seat: string; summary: Entry }> {
  const journal = await openJournal(context);
  const seat = seatNamed(journal.session.seats, typed);
  const summary = await withSessionLock(journal, false, () => {
    const { session } = journal;
    if (!session.entries.some((entry) => isShownToSeat(entry, seat.name))) {
      throw new BfError("nothing-to-relay", "Nothing has been said in this session, so there is no chat to replace.", {
        hint: `Begin with ${bf('ask "your question"')}.`,
      });
    }
    const due = [session.work, session.planning].flatMap((work) => {
      const step = nextStep(session, work);
      return step.kind === "turns" ? step.turns : [];
    });
    const hidden = due.flatMap((turn) => (turn.seat === seat.name ? turn.hidden : []));
    // While answers are hidden from each other, only the seat itself may write the summary. Another seat would give its
    // own answer away, or be shown this one's.
    const writers = due.some((turn) => turn.hidden.length > 0) ? [seat] : summaryWriters(journal, seat);
    return relay(journal, seat, { reason: "relay", writers, hidden });
  });
  return { seat: seat.name, summary };
}

interface RelayOptions {
  reason: "relay" | "overflow" | "context";
  /** The seats that may write the summary, in order of choice. If none can, bf makes one from the log. */
  writers: readonly Seat[];
  thread?: string;
  /** Turns that the seat must not hear of yet. */
  hidden?: readonly Entry[];
}

export async function relay(journal: Journal, seat: Seat, options: RelayOptions): Promise<Entry> {
  const summary = await writeSummary(journal, seat, options);
  new ChatMemory(journal.local, seat).forget();
  return summary;
}

/** The seat itself, then its peers. */
export function summaryWriters({ session }: Journal, seat: Seat): Seat[] {
  return [seat, ...session.seats.filter(({ name }) => name !== seat.name)];
}

/** Called when a run ends. Relays each seat whose context is fuller than the config allows. */
export async function relayFullSeats(journal: Journal): Promise<void> {
  const { relayAt } = journal.context.config;
  if (relayAt === undefined) return;
  for (const seat of journal.session.seats) {
    // The chat's own last reply: after a sync, the seat's latest in the log may come from a teammate's chat.
    const last = journal.session.byId.get(usableChat(journal, seat)?.entries.at(-1) ?? "");
    const { context, window } = (last?.by === seat.name && "usage" in last && last.usage) || {};
    if (!context || !window || context / window < relayAt) continue;
    const share = Math.round((context / window) * 100);
    notify(journal.context, `@${seat.name} has used ${share}% of its context. Relaying it to a fresh chat.`);
    // The summary must replay after everything that it sums up. So it joins the work's thread only if that is the log's
    // last.
    const { work, entries } = journal.session;
    const thread = entries.at(-1)?.thread === work?.thread.id ? work?.thread.id : undefined;
    await relay(journal, seat, { reason: "context", writers: summaryWriters(journal, seat), thread });
  }
}

function usableChat({ local, session, context }: Journal, seat: Seat): Memory | undefined {
  return context.agents.get(seat.agent)?.installed() ? new ChatMemory(local, seat).recall(session).memory : undefined;
}

async function writeSummary(
  journal: Journal,
  seat: Seat,
  { reason, writers, thread, hidden = [] }: RelayOptions,
): Promise<Entry> {
  const about = { kind: "handoff", for: seat.name, reason } as const;
  const isPrivate = beganWithAdoption(journal.session);
  let summary = "";
  // Skip a writer that has no native chat: it knows only the log, which `renderHandoff` sums up without a model call.
  for (const writer of writers.filter((candidate) => usableChat(journal, candidate))) {
    const agent = agentMark(journal.session, writer.name);
    const outcome = await speak(journal, {
      session: journal.session,
      seat: writer.name,
      task: { kind: "handoff", for: seat.name, adopted: false },
      hidden,
      thread,
      async read(messages, usage) {
        summary = replyWithoutFooter(messages);
        return { ...about, usage, agent, body: isPrivate ? KEPT_NOTE : summary };
      },
    });
    if ("entry" in outcome) {
      if (isPrivate) keepHandoff(journal.context.repo, outcome.entry.id, storable(journal.context, summary));
      return outcome.entry;
    }
    if (outcome.failure.kind === "interrupted") {
      throw interruption(`Interrupted. @${seat.name} keeps its native chat.`);
    }
    notify(journal.context, `@${writer.name} could not write the handoff: ${outcome.failure.message}`);
  }
  return journal.keep({ ...about, body: renderHandoff(journal.session, hidden) }, { by: BF, thread });
}
