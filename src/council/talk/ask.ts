// `bf ask`: puts a message to the seats.

import { basename, resolve } from "node:path";
import { checkImage } from "../../agents/images.ts";
import { nonEmpty } from "../../base/lists.ts";
import type { Context } from "../../session/context.ts";
import type { Ended } from "../../session/events.ts";
import type { Journal } from "../../session/journal/journal.ts";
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
  to?: string[];
  serial?: boolean;
  budget?: Partial<Budget>;
  images?: string[];
  /** The agent that asks, outside the council. Without one, it is the user. */
  author?: string;
  /** Starts a new session, whichever is current. */
  fresh?: boolean;
}

export async function ask(context: Context, request: AskRequest): Promise<Ended> {
  const { text, to = [] } = request;
  checkMessageSize(text, request.attachments);
  const images = (request.images ?? []).map((path) => resolve(context.cwd, path));
  for (const path of images) checkImage(path);
  const ended = new AbortController();
  // Start each CLI's slow look-ups, such as reading its settings, now. They then run while bf opens the session.
  for (const { name, agent } of context.config.seats) {
    const isAsked = to.length === 0 || to.includes(name) || to.includes("all");
    if (isAsked) context.agents.get(agent)?.warmUp(accessOf(context), ended.signal);
  }
  try {
    const journal = await sessionFor(context, text, (seats) => addressees(context, seats, to), request.fresh);
    return await convene(journal, () => writeMessage(journal, request, images));
  } finally {
    ended.abort();
  }
}

/** `images` are absolute paths. */
async function writeMessage(journal: Journal, request: AskRequest, images: string[]): Promise<undefined> {
  const { context, session } = journal;
  const { to: typed = [], budget = {}, author } = request;
  const attendance = takeAttendance(context, session.seats);
  const lastTime = (session.route ?? []).filter((seat) => attendance.present.includes(seat));
  const to = addressees(context, session.seats, typed.length > 0 ? typed : lastTime);
  if (typed.length === 0 || typed.includes("all")) noteAbsence(context, attendance);
  const { turns = context.config.budget.turns, tokens = context.config.budget.tokens } = budget;
  // The message counts as the answer to any question that had stopped the council.
  const awaited = openQuestions(session).filter(({ stopped }) => stopped);
  const content: Content = {
    kind: "message",
    to,
    answers: nonEmpty(awaited.map(({ ref }) => ref)),
    budget: { turns, tokens },
    serial: request.serial || undefined,
    images: nonEmpty(images.map((path) => basename(path))),
    attachments: nonEmpty(request.attachments ?? []),
    absent: attendance.absent,
    body: request.text,
  };
  const message = await journal.begin(content, { by: author && outerName(author) });
  if (message) rememberImages(journal, message.id, images);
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
