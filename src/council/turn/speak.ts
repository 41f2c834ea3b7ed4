// One call to one seat's CLI, and the bookkeeping that keeps its native chat in step with the log.

import { inability } from "../../agents/abilities.ts";
import type { ChatChoice, Failure, Message, TurnResult, TurnUsage } from "../../agents/agent.ts";
import { newId } from "../../base/ids.ts";
import { ChatMemory, type Memory } from "../../session/chat-memory.ts";
import { takeUntold } from "../../session/clone-choices.ts";
import { type Context, notify } from "../../session/context.ts";
import type { Journal } from "../../session/journal/journal.ts";
import type { Content, Entry, Seat } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { settingsOf } from "../../transcript/seating.ts";
import type { Asking } from "../prompt/asking.ts";
import { composePrompt } from "../prompt/compose.ts";
import { agentOf, seatNamed } from "../seats.ts";
import { accessOf } from "./access.ts";
import { imagesFor } from "./images.ts";
import { LiveReply } from "./live.ts";
import { paragraphs } from "./messages.ts";

export interface Speech extends Omit<Asking, "context"> {
  hidden: readonly Entry[];
  /** The thread that the entry joins. Without one, it opens its own. */
  thread: string | undefined;
  read(messages: Message[], usage: TurnUsage): Promise<Content>;
}

export type Said = { entry: Entry } | { failure: Failure; shrinkable: boolean };

/**
 * Has a seat speak, and keeps what it says. Once this returns an entry, no crash can lose it. With `afresh` it speaks in
 * a new chat, which replaces its own only if the turn works.
 */
export async function speak(journal: Journal, speech: Speech, afresh = false): Promise<Said> {
  const { context } = journal;
  const { session, task, thread } = speech;
  const seat = seatNamed(session.seats, speech.seat);
  const aside = "aside" in task && task.aside;
  const chats = new ChatMemory(journal.local, seat, aside);
  if (aside && (task.kind === "review" || (task.kind === "inspect" && !task.first))) chats.forget();
  const recalled = chats.recall(session);
  const memory = afresh ? undefined : recalled.memory;
  if (!recalled.memory && recalled.why === "rewritten" && !aside) {
    notify(context, `@${seat.name} starts a new chat from the log, since its old one holds a discarded turn.`);
  }

  const prompt = composePrompt({ ...speech, context }, speech.hidden, memory);
  const id = newId();
  if (memory) chats.save(session, { ...memory, unfinished: { ...prompt.told, reply: id } });
  journal.startCommit();
  const result = await callAgent(context, seat, task, {
    prompt: prompt.text,
    chat: memory ? { mode: "resume", chat: memory.chat } : { mode: "new" },
    images: imagesFor(journal, seat.name, prompt.told.entries),
    // A relay that is cut short simply does not happen, so its handoff need not outlive a crash.
    onFinished(messages) {
      const text = paragraphs(messages.map((message) => message.text));
      if (task.kind !== "handoff") journal.hold(id, { seat: seat.name, task, thread, text, messages }, session);
    },
  });
  const entries = [...(memory?.entries ?? []), ...prompt.told.entries];

  if (!result.ok) {
    journal.local.unspool(id);
    if (memory && result.failure.kind === "chat-missing") {
      chats.forget();
      notify(context, `The native chat of @${seat.name} is gone. It starts afresh, briefed from the log.`);
      return speak(journal, speech);
    }
    // A first turn that failed is simply started again, in a new chat, so only a resumed one has to be noted.
    if (memory && result.delivered) {
      const known: Memory = { ...memory, entries, plan: prompt.told.plan, chat: result.chat ?? memory.chat };
      chats.save(session, { ...known, unfinished: { entries: [], plan: known.plan, reply: id } });
    }
    if (memory && result.failure.kind === "refused") {
      notify(context, `The provider refused the native chat of @${seat.name}. Trying a new one, briefed from the log.`);
      return speak(journal, speech, true);
    }
    return { failure: result.failure, shrinkable: prompt.shrinkable };
  }

  // An aside's context says nothing about how full the seat's own chat is.
  const usage = aside ? { ...result.usage, context: undefined, window: undefined } : result.usage;
  usage.model ??= settingsOf(seat, context.config.seats).model;
  const entry = await journal.keep(await speech.read(result.messages, usage), { by: seat.name, id, thread });
  const plan = hasTrait(entry, "writesPlan") ? entry.plan : prompt.told.plan;
  chats.save(session, { chat: result.chat, entries: [...entries, id], plan }, entry);
  context.emit({ type: "turn-end", seat: seat.name, entry, session: journal.session });
  return { entry };
}

interface AgentCall {
  prompt: string;
  chat: ChatChoice;
  images?: string[];
  onFinished?(messages: Message[]): void;
}

/** Runs the CLI and turns what it streams into council events, without the footer. The caller ends a good turn. */
export async function callAgent(
  context: Context,
  seat: Seat,
  task: Asking["task"],
  { onFinished, ...call }: AgentCall,
): Promise<TurnResult> {
  const { repo, config, signal, emit } = context;
  const { name } = seat;
  const { model, effort } = settingsOf(seat, config.seats);
  const agent = agentOf(context, seat);
  const access = accessOf(context);
  const notices = agent.preflight?.(access).notices.map(({ text }) => text) ?? [];
  const noEffort = effort && inability(agent, "effort");
  if (noEffort) notices.push(`${noEffort}, so "${effort}" does nothing for @${name}.`);
  for (const notice of takeUntold(repo, notices)) notify(context, notice);
  const live = new LiveReply(name, task.kind, emit);
  const countdown = task.kind === "debate" ? task.countdown : undefined;
  emit({ type: "turn-start", seat: name, task: task.kind, quiet: live.quiet, countdown });
  const result = await agent.run({
    ...call,
    ...access,
    model,
    effort,
    timeoutMs: config.timeoutMs,
    signal,
    onEvent(event) {
      if (event.type === "finished") onFinished?.(event.messages);
      else live.hear(event);
    },
  });
  if (result.ok) live.end(result.messages);
  else emit({ type: "turn-failed", seat: name, failure: result.failure });
  return result;
}
