// From the stored entries to a `Session`. The log is the only state, so all that bf knows of a session is derived here.
import { nonEmpty } from "../base/lists.ts";
import { oneLine } from "../base/text.ts";
import { type Entry, RESERVED_NAMES, type Seat } from "./entry.ts";
import { hasTrait } from "./kinds.ts";
import { ledgerOf } from "./ledger.ts";
import { inReplayOrder } from "./order.ts";
import { tidyPlan } from "./plan-hash.ts";
import { isSeated, reseated, stillSits } from "./seating.ts";
import type { Ledger, Session, Spoken, Work } from "./session.ts";

/** Derives a session from its entries, given in any order. It depends on nothing else, and never throws. */
export function replay(stored: readonly Entry[]): Session {
  return buildSession(inReplayOrder(stored), stored);
}

function buildSession({ entries, undone }: Pick<Session, "entries" | "undone">, stored: readonly Entry[]): Session {
  const first = entries.find((entry) => entry.kind === "session");
  const founders = first?.seats ?? seatsHeardIn(entries);
  const session: Omit<Session, keyof Ledger> = {
    id: first?.session ?? "",
    title: first?.title ?? "",
    project: first?.project,
    base: first?.base,
    folder: first?.folder,
    archived: false,
    origin: first?.origin,
    seats: founders,
    founders,
    entries,
    byId: new Map(entries.map((entry) => [entry.id, entry])),
    undone,
    nextSeq: stored.reduce((highest, { seq }) => Math.max(highest, seq), 0) + 1,
    votes: new Map(),
    plans: [],
    reviews: [],
  };
  const builder = new SessionBuilder(session);
  for (const entry of entries) builder.add(entry);
  session.plan = session.plans.at(-1);
  session.title ||= "Untitled";
  return { ...session, ...ledgerOf({ entries, undone }, founders) };
}

/** The session once `added` are written, with `claims` in the last. An entry that is added again replaces the stored one. */
export function replayWith(session: Session, added: Entry[], claims = session.claims.pending): Session {
  return replay([...withClaims(added, claims), ...session.entries, ...session.undone]);
}

/** `added` as they are stored: the last makes those of the `shown` claims that the log lacks, and then their own. */
export function claimingLabels(session: Session, added: Entry[], shown = session.claims.pending): Entry[] {
  const missing = shown.filter((claim) => !session.claims.stored.has(claim));
  return withClaims(added, [...missing, ...replayWith(session, added, missing).claims.pending]);
}

function withClaims(added: Entry[], claims: string[]): Entry[] {
  const last = added.at(-1);
  return last && last.kind !== "comment" ? added.with(-1, { ...last, labels: nonEmpty(claims) }) : added;
}

/** The text of the last plan in these entries, as `tidyPlan` gives it. */
export function loggedPlan(stored: readonly Entry[]): string {
  return tidyPlan(replay(stored).plan?.body);
}

/** The session as it stood just after one of its entries. */
export function replayUpTo(session: Session, entry: Entry): Session {
  const entries = session.entries.slice(0, session.entries.indexOf(entry) + 1);
  return buildSession({ entries, undone: session.undone }, entries);
}

/** If the `session` entry, which lists the seats, is damaged, the seats are taken to be those that were addressed or spoke. */
function seatsHeardIn(entries: Entry[]): Seat[] {
  const names = entries.flatMap((entry) => (entry.kind === "message" ? entry.to : [entry.by]));
  return [...new Set(names)].filter((name) => !RESERVED_NAMES.includes(name)).map((name) => ({ name, agent: name }));
}

/** How a lead can be chosen, strongest first: by `bf lead`, by a unanimous vote, or as whoever was first asked to draft. */
const LEAD_SOURCES = ["user", "votes", "default"] as const;

/** Fills in a session from its entries, in replay order: all but the ledger, which `ledgerOf` derives. */
class SessionBuilder {
  private readonly session: Omit<Session, keyof Ledger>;
  private readonly workByThread = new Map<string, Work>();
  private readonly leads: { user?: string; votes?: string; default?: string } = {};

  constructor(session: Omit<Session, keyof Ledger>) {
    this.session = session;
  }

  add(entry: Entry): void {
    const { session } = this;
    if (hasTrait(entry, "opensWork")) this.open(entry);
    if (hasTrait(entry, "spoken")) this.addTurn(entry);
    if (hasTrait(entry, "holdsPlan")) session.plans.push(entry);
    switch (entry.kind) {
      case "message":
      case "caucus":
        if (entry.kind === "message") session.route = entry.to;
        session.title ||= oneLine(entry.body, 80);
        break;
      case "seat":
        this.reseat(entry);
        break;
      case "continue":
      case "retry":
        this.carryOn(entry);
        break;
      case "review":
        session.reviews.push(entry);
        break;
      case "checkpoint": {
        session.checkpoint = entry;
        const work = this.workByThread.get(entry.thread);
        if (work) work.checkpointed = true;
        // A finalize that needs no seat opens no work, and only writes a checkpoint. That ends any half-done work.
        else session.work = session.planning = undefined;
        break;
      }
      case "start-draft":
        if (session.lead === undefined) this.setLead("default", entry.lead);
        break;
      case "lead":
        this.setLead("user", entry.lead === "auto" ? undefined : entry.lead);
        break;
      case "title":
      case "fork":
        session.title = entry.title;
        if (entry.kind === "fork") session.archived = false;
        break;
      case "project":
        session.project = entry.project;
        break;
      case "archive":
        session.archived = entry.archived;
        break;
    }
  }

  private open(opening: Work["opening"]): void {
    const budget = opening.kind === "message" ? opening.budget : undefined;
    const work: Work = {
      opening,
      thread: opening,
      turns: [],
      absent: [],
      grant: budget && { turns: budget.turns, tokens: budget.tokens, from: 0 },
      unblocked: 0,
      newVotes: new Set(),
      checkpointed: false,
    };
    this.giveFloor(work, opening);
  }

  /** A `continue` or `retry` opens a new thread for earlier work, and gives that work the floor again. */
  private carryOn(entry: Entry<"continue" | "retry">): void {
    const work = this.workByThread.get(entry.continues);
    if (!work) return;
    if (entry.kind === "continue" && entry.budget) work.grant = { ...entry.budget, from: work.turns.length };
    if (entry.kind === "continue" && entry.unblock) work.unblocked = work.turns.length;
    this.giveFloor(work, entry);
  }

  private giveFloor(work: Work, thread: Work["opening"] | Entry<"continue" | "retry">): void {
    work.thread = thread;
    work.absent = thread.absent ?? [];
    this.workByThread.set(thread.id, work);
    this.session.work = work;
    if (!hasTrait(work.opening, "asks", "building")) this.session.planning = work;
  }

  /** Adds a seat's turn to its work, and counts its vote for the lead, unless either seat has since been changed. */
  private addTurn(turn: Spoken): void {
    const { session } = this;
    const { votes } = session;
    const work = this.workByThread.get(turn.thread);
    work?.turns.push(turn);
    const { writer } = turn;
    if (!writer || !isSeated(session, writer) || !stillSits(session, turn)) return;
    if (votes.get(turn.by) !== writer) work?.newVotes.add(turn.id);
    votes.set(turn.by, writer);
    this.countVotes(work?.absent ?? []);
  }

  /** The votes choose a lead only if every seat that is present has voted for the same one. */
  private countVotes(absent: string[]): void {
    const { seats, votes } = this.session;
    const [first, ...others] = seats.filter(({ name }) => !absent.includes(name)).map(({ name }) => votes.get(name));
    if (first && others.every((vote) => vote === first)) this.setLead("votes", first);
  }

  /**
   * Applies a `bf seat` change. A seat that goes to another agent loses its own vote. One that is removed also loses the
   * votes that others cast for it, and stops being the lead.
   */
  private reseat(entry: Entry<"seat">): void {
    const { session } = this;
    const { seats: before, votes, route } = session;
    const { seat } = entry;
    session.seats = reseated(before, entry);
    const [old, now] = [before, session.seats].map((seats) => seats.find(({ name }) => name === seat));
    if (old?.agent !== now?.agent) votes.delete(seat);
    // If the user's last message went to every seat, the next goes to the new seat too.
    if (now && !old && route && before.every(({ name }) => route.includes(name))) {
      session.route = [...new Set([...route, seat])];
    }
    if (now || !old) return;
    session.route = route?.filter((name) => name !== seat);
    for (const [voter, writer] of votes) if (writer === seat) votes.delete(voter);
    for (const from of LEAD_SOURCES) if (this.leads[from] === seat) this.setLead(from, undefined);
    this.countVotes([]);
  }

  private setLead(from: keyof SessionBuilder["leads"], seat: string | undefined): void {
    // A teammate may have made a seat the lead while this clone removed it. After the sync, that choice has no effect.
    if (seat !== undefined && !isSeated(this.session, seat)) return;
    this.leads[from] = seat;
    const winner = LEAD_SOURCES.find((source) => this.leads[source]);
    this.session.leadFrom = winner;
    this.session.lead = winner && this.leads[winner];
  }
}
