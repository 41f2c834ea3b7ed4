// What the status line says.
import type { ChalkInstance } from "chalk";
import { oneLine } from "../base/text.ts";
import { spending } from "../council/talk/step.ts";
import type { CouncilEvent } from "../session/events.ts";
import { formatTokens, seatColour } from "../terminal/format.ts";
import { seatTitle } from "../transcript/describe.ts";
import type { Entry, Seat } from "../transcript/entry.ts";
import { hasTrait } from "../transcript/kinds.ts";
import { replay } from "../transcript/replay.ts";
import type { Session } from "../transcript/session.ts";
import { usageOf } from "../transcript/usage.ts";

export class StatusBar {
  name: string | undefined;
  private session: Session | undefined;
  readonly speaking = new Set<string>();
  private contexts = new Map<string, string>();

  constructor(private readonly configured: readonly Seat[]) {}

  get seats(): readonly Seat[] {
    return this.session?.seats ?? this.configured;
  }

  show(name: string | undefined, session: Session | undefined): void {
    this.name = name;
    this.session = session;
    this.contexts = new Map(session?.seats.map((seat) => [seat.name, contextOf(session, seat)]));
  }

  hear(event: CouncilEvent): void {
    if (event.type === "session" && event.created) this.show(event.name, event.session);
    else if (event.type === "turn-start") this.speaking.add(event.seat);
    else if (event.type === "turn-end" || event.type === "turn-failed") this.speaking.delete(event.seat);
    if (event.type === "turn-end" && event.session.id === this.session?.id) this.show(this.name, event.session);
    // So that a message's budget, or the lead of a first draft, shows before the turn under way has ended.
    if (event.type === "commit" && changesTerms(event.entry) && this.session?.byId.has(event.entry.id) === false) {
      this.session = replay([...this.session.entries, event.entry]);
    }
  }

  /** `Billing › invoice-numbering`, or the session's name alone if it has no project. */
  place(): string {
    return [oneLine(this.session?.project ?? "", 24), this.name ?? "new session"].filter(Boolean).join(" › ");
  }

  /** `lead @claude · to @all · 4/6 turns, 8.0k left`. */
  terms(): string {
    const { lead, route = [], work } = this.session ?? {};
    const everyone = route.length === 0 || route.length === this.seats.length;
    const to = everyone ? "@all" : route.map((seat) => `@${seat}`).join(" ");
    return [lead ? `lead @${lead}` : "no lead", `to ${to}`, ...budgetLeft(work)].join(" · ");
  }

  /** A filled dot for a seat that is at work, and how much of its context it has used. */
  seatMarks(chalk: ChalkInstance): string {
    return this.seats
      .map(({ name }) => {
        const mark = seatColour(chalk, this.seats, name)(`${this.speaking.has(name) ? "●" : "○"} ${seatTitle(name)}`);
        return mark + chalk.dim(this.contexts.get(name) ?? "");
      })
      .join("  ");
  }
}

function changesTerms(entry: Entry): boolean {
  return hasTrait(entry, "opensWork") || entry.kind === "continue" || entry.kind === "lead";
}

function contextOf(session: Session, seat: Seat): string {
  const { context, window } = usageOf(session, seat);
  if (context === undefined) return "";
  return ` ${window ? `${Math.round((context / window) * 100)}%` : formatTokens(context)}`;
}

function budgetLeft(work: Session["work"]): string[] {
  if (work?.opening.kind !== "message") return [];
  const { budget, spent } = spending({ ...work, opening: work.opening });
  if (budget.turns === 0) return [];
  const tokens = formatTokens(Math.max(0, budget.tokens - spent.tokens));
  return [`${Math.max(0, budget.turns - spent.turns)}/${budget.turns} turns, ${tokens} left`];
}
