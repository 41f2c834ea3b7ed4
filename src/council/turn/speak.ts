// One call to one seat's CLI, and the bookkeeping that keeps its native chat in step with the log.

import type { ChatChoice, Failure, Message, TurnResult, TurnUsage } from "../../agents/agent.ts";
import { inability } from "../../agents/agent.ts";
import { newId } from "../../base/ids.ts";
import { ChatMemory, type Memory } from "../../session/chat-memory.ts";
import { takeUntold } from "../../session/clone-choices.ts";
import { type Context, notify } from "../../session/context.ts";
import type { Journal } from "../../session/journal/journal.ts";
import { withKeptHandoffs } from "../../session/private-handoffs.ts";
import type { Content, Entry, Seat } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { settingsOf } from "../../transcript/seating.ts";
import { knownOverlaps } from "../overlap.ts";
import { wantsPrecedent } from "../precedent.ts";
import { agentOf, seatNamed } from "../seats/attendance.ts";
import { imagesFor } from "../talk/images.ts";
import { accessOf, checkTemplateLinks } from "./access.ts";
import type { PromptRequest } from "./instructions.ts";
import { LiveReply } from "./live.ts";
import { composePrompt } from "./prompt.ts";
import { folderPart } from "./prompt-folder.ts";

interface TurnRequest extends Omit<PromptRequest, "context" | "withPrecedent"> {
  /** Entries that the seat must not be shown yet, such as another seat's answer in a blind round. */
  hidden: readonly Entry[];
  /** The thread that the entry joins. Without one, it opens its own. */
  thread: string | undefined;
  /** Makes the entry's content of the CLI's reply. */
  read(messages: Message[], usage: TurnUsage): Promise<Content>;
}

/** `shrinkable` is that of the prompt that failed. See `Prompt`. */
type TurnOutcome = { entry: Entry } | { failure: Failure; shrinkable: boolean };

/**
 * Has a seat speak, and keeps what it says. Once this returns an entry, no crash can lose it. With `inNewChat`, the
 * seat speaks in a new native chat, which replaces its old one only if the turn succeeds.
 */
export async function speak(journal: Journal, request: TurnRequest, inNewChat = false): Promise<TurnOutcome> {
  const { context } = journal;
  const { session, task, thread } = request;
  const seat = seatNamed(session.seats, request.seat);
  const separateChat = "separateChat" in task && task.separateChat;
  const chats = new ChatMemory(journal.local, seat, separateChat);
  // A separate chat starts empty. Only a second request, for a clearer footer, resumes it.
  if (separateChat && (task.kind === "review" || (task.kind === "inspect" && !task.first))) chats.forget();
  const recalled = chats.recall(session);
  const memory = inNewChat ? undefined : recalled.memory;
  if (!recalled.memory && recalled.why === "rewritten" && !separateChat) {
    notify(context, `@${seat.name} starts a new chat from the log, since its old one holds a discarded turn.`);
  }

  const aboutFolder = memory ? undefined : await folderPart(context, session);
  const withPrecedent = wantsPrecedent(journal);
  const overlaps = knownOverlaps(journal);
  const hasRecords = session.rulings.length + session.decisions.length + session.findings.length > 0;
  const later = hasRecords ? await context.parts.laterPlans(context, session) : { session, text: "" };
  const extras = {
    withPrecedent,
    aboutFolder,
    overlaps,
    session: withKeptHandoffs(context.repo, later.session),
    replaced: later.text,
  };
  const prompt = composePrompt({ ...request, context, ...extras }, request.hidden, memory);
  const id = newId();
  if (memory) chats.save(session, { ...memory, unfinished: { ...prompt.told, reply: id } });
  journal.startCommit();
  const result = await callAgent(context, seat, task, {
    prompt: prompt.text,
    chat: memory ? { mode: "resume", chat: memory.chat } : { mode: "new" },
    plan: session.plan?.body,
    images: imagesFor(journal, seat.name, prompt.told.entries),
    // Spools the raw reply at once, for the next run to read if this one is killed. A chat summary is not spooled: if a
    // relay is killed, the seat simply keeps its old chat.
    onFinished(messages) {
      if (task.kind !== "handoff") journal.hold(id, { seat: seat.name, task, thread, messages }, session);
    },
  });
  const entries = [...(memory?.entries ?? []), ...prompt.told.entries];

  if (!result.ok) {
    journal.spool.remove(id);
    if (memory && result.failure.kind === "chat-missing") {
      chats.forget();
      notify(context, `The native chat of @${seat.name} is gone. It starts afresh, briefed from the log.`);
      return speak(journal, request);
    }
    // To resume a chat that may or may not have the prompt would lose it or repeat it.
    if (memory && result.delivered === "unknown") chats.forget();
    // The prompt reached a resumed chat, so note what that chat now knows. A new chat that failed is just dropped.
    if (memory && result.delivered === true) {
      const known: Memory = { ...memory, entries, plan: prompt.told.plan, chat: result.chat ?? memory.chat };
      chats.save(session, { ...known, unfinished: { entries: [], plan: known.plan, reply: id } });
    }
    if (memory && result.failure.kind === "refused") {
      notify(context, `The provider refused the native chat of @${seat.name}. Trying a new one, briefed from the log.`);
      return speak(journal, request, true);
    }
    return { failure: result.failure, shrinkable: prompt.shrinkable };
  }

  // How full a separate chat is says nothing about the seat's usual chat, which `relayFullSeats` watches.
  const usage = separateChat ? { ...result.usage, context: undefined, window: undefined } : result.usage;
  usage.model ??= settingsOf(seat, context.config.seats).model;
  const entry = await journal.keep(await request.read(result.messages, usage), { by: seat.name, id, thread });
  const plan = hasTrait(entry, "writesPlan") ? entry.plan : prompt.told.plan;
  chats.save(session, { chat: result.chat, entries: [...entries, id], plan, listed: prompt.told.listed }, entry);
  context.emit({ type: "turn-end", seat: seat.name, entry, session: journal.session });
  return { entry };
}

interface AgentCall {
  prompt: string;
  chat: ChatChoice;
  images?: string[];
  /** The plan that the reply may have edits of. */
  plan?: string;
  onFinished?(messages: Message[]): void;
}

/**
 * Runs the seat's CLI, and reports what it streams as council events. It emits `turn-start`, and `turn-failed` after a
 * failure. After a success, the caller emits `turn-end` once it has made the entry.
 */
export async function callAgent(
  context: Context,
  seat: Seat,
  task: PromptRequest["task"],
  { onFinished, plan, ...call }: AgentCall,
): Promise<TurnResult> {
  const { repo, config, signal, emit } = context;
  const { name } = seat;
  const { model, effort } = settingsOf(seat, config.seats);
  const agent = agentOf(context, seat);
  await checkTemplateLinks(context);
  const access = accessOf(context);
  const notices = agent.preflight?.(access).notices.map(({ text }) => text) ?? [];
  const noEffort = effort && inability(agent, "effort");
  if (noEffort) notices.push(`${noEffort}, so "${effort}" does nothing for @${name}.`);
  function tellOnce(texts: string[]): void {
    for (const text of takeUntold(repo, texts)) notify(context, text);
  }
  tellOnce(notices);
  const live = new LiveReply(name, task.kind, emit, plan);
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
      else if (event.type === "warning") tellOnce([event.text]);
      else live.hear(event);
    },
  });
  if (result.ok) live.end(result.messages);
  else emit({ type: "turn-failed", seat: name, failure: result.failure });
  return result;
}
