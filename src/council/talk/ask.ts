// `bf ask`: puts a message to the seats.

import { basename, resolve } from "node:path";
import { checkImage } from "../../agents/images.ts";
import { nonEmpty } from "../../base/lists.ts";
import type { Context } from "../../session/context.ts";
import type { Ended } from "../../session/events.ts";
import { sessionFor } from "../../session/journal/open.ts";
import { type Attachment, type Content, outerName, type Seat } from "../../transcript/entry.ts";
import type { Budget } from "../../transcript/session.ts";
import { openQuestions } from "../../transcript/standing.ts";
import { convene } from "../loop.ts";
import { checkMessageSize } from "../message-size.ts";
import { agentOf, namesOf, noteAbsence, seatNamed, takeAttendance } from "../seats/attendance.ts";
import { accessOf } from "../turn/access.ts";
import { rememberImages } from "./images.ts";

interface AskRequest {
  text: string;
  attachments?: Attachment[];
  /** The seats as typed, `all` among them. With none, the message goes to the last ones addressed. */
  to: string[];
  serial: boolean;
  budget: Partial<Budget>;
  /** Absolute paths. */
  images: string[];
  /** The agent that asks, outside the council. Without one, it is the user. */
  author?: string;
  /** Starts a new session, whichever is current. */
  fresh?: boolean;
}

export async function ask(context: Context, request: Pick<AskRequest, "text"> & Partial<AskRequest>): Promise<Ended> {
  checkMessageSize(request.text, request.attachments);
  const images = (request.images ?? []).map((path) => resolve(context.cwd, path));
  for (const path of images) checkImage(path);
  const { to = [], serial = false, budget = {} } = request;
  const question = { ...request, to, serial, budget, images };
  const ended = new AbortController();
  // Start each CLI's slow look-ups, such as reading its settings, now. They then run while bf opens the session.
  for (const { name, agent } of context.config.seats) {
    const asked = question.to.length === 0 || question.to.some((seat) => seat === name || seat === "all");
    if (asked) context.agents.get(agent)?.warmUp(accessOf(context), ended.signal);
  }
  return sendMessage(context, question).finally(() => ended.abort());
}

async function sendMessage(context: Context, question: AskRequest): Promise<Ended> {
  const check = (seats: readonly Seat[]) => addressees(context, seats, question.to);
  const journal = await sessionFor(context, question.text, check, question.fresh);
  return convene(journal, async () => {
    const { seats, route = [] } = journal.session;
    const attendance = takeAttendance(context, seats);
    const lastTime = route.filter((seat) => attendance.present.includes(seat));
    const to = addressees(context, seats, question.to.length > 0 ? question.to : lastTime);
    if (question.to.length === 0 || question.to.includes("all")) noteAbsence(context, attendance);
    const { turns = context.config.budget.turns, tokens = context.config.budget.tokens } = question.budget;
    // The message counts as the answer to any question that had stopped the council.
    const awaited = openQuestions(journal.session).filter(({ stopped }) => stopped);
    const content: Content = {
      kind: "message",
      to,
      answers: nonEmpty(awaited.map(({ ref }) => ref)),
      budget: { turns, tokens },
      serial: question.serial || undefined,
      images: nonEmpty(question.images.map((path) => basename(path))),
      attachments: nonEmpty(question.attachments ?? []),
      absent: attendance.absent,
      body: question.text,
    };
    const message = await journal.begin(content, { by: question.author && outerName(question.author) });
    if (message) rememberImages(journal, message.id, question.images);
    return undefined;
  });
}

/**
 * The seats that a message goes to. Throws if a named seat cannot speak here. `all`, or no name, means every seat that
 * can.
 */
function addressees(context: Context, seats: readonly Seat[], typed: string[]): string[] {
  const named = typed.filter((name) => name !== "all").map((name) => seatNamed(seats, name));
  for (const seat of named) agentOf(context, seat);
  const { present } = takeAttendance(context, seats);
  return named.length === 0 || typed.includes("all") ? present : [...new Set(namesOf(named))];
}
