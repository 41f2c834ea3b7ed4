import { basename } from "node:path";
import type { Workspace } from "../../session/context.ts";
import type { Pause } from "../../session/events.ts";
import { sessionFor } from "../../session/journal/open.ts";
import { type Attachment, type Content, outerName, type Seat } from "../../transcript/entry.ts";
import type { Budget } from "../../transcript/session.ts";
import { openQuestions } from "../../transcript/standing.ts";
import { convene } from "../loop.ts";
import { agentOf, namesOf, noteAbsence, seatNamed, takeAttendance } from "../seats.ts";
import { rememberImages } from "../turn/images.ts";

export interface AskRequest {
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

export async function ask(workspace: Workspace, question: AskRequest): Promise<Pause> {
  const ended = new AbortController();
  // Before the session is even found: a seat's look-ups take longer than all of bf's own.
  for (const { name, agent } of workspace.config.seats) {
    const asked = question.to.length === 0 || question.to.some((seat) => seat === name || seat === "all");
    if (asked) workspace.agents.get(agent)?.warmUp(workspace.repo.root, ended.signal);
  }
  return put(workspace, question).finally(() => ended.abort());
}

async function put(workspace: Workspace, question: AskRequest): Promise<Pause> {
  const check = (seats: readonly Seat[]) => addressees(workspace, seats, question.to);
  const journal = await sessionFor(workspace, question.text, check, question.fresh);
  return convene(journal, async () => {
    const { seats, route = [] } = journal.session;
    const attendance = takeAttendance(workspace, seats);
    const lastTime = route.filter((seat) => attendance.present.includes(seat));
    const to = addressees(workspace, seats, question.to.length > 0 ? question.to : lastTime);
    if (question.to.length === 0 || question.to.includes("all")) noteAbsence(workspace, attendance);
    const { turns = workspace.config.budget.turns, tokens = workspace.config.budget.tokens } = question.budget;
    const awaited = openQuestions(journal.session).filter(({ stopped }) => stopped);
    const content: Content = {
      kind: "message",
      to,
      answers: awaited.length > 0 ? awaited.map(({ ref }) => ref) : undefined,
      budget: { turns, tokens },
      serial: question.serial || undefined,
      images: question.images.length > 0 ? question.images.map((path) => basename(path)) : undefined,
      attachments: question.attachments?.length ? question.attachments : undefined,
      absent: attendance.absent,
      body: question.text,
    };
    const message = await journal.begin(content, { by: question.author && outerName(question.author) });
    if (message) rememberImages(journal, message.id, question.images);
    return undefined;
  });
}

/** A seat that is named must be able to speak. `all`, or nobody, means those that can. */
function addressees(workspace: Workspace, seats: readonly Seat[], typed: string[]): string[] {
  const named = typed.filter((name) => name !== "all").map((name) => seatNamed(seats, name));
  for (const seat of named) agentOf(workspace, seat);
  const { present } = takeAttendance(workspace, seats);
  return named.length === 0 || typed.includes("all") ? present : [...new Set(namesOf(named))];
}
