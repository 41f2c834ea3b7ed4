// The user's rulings and the council's decisions, and which of them replaced which.
import { oneLine } from "../base/text.ts";
import { type Decision, decisionRef, type Entry, refOf } from "./entry.ts";
import { hasTrait } from "./kinds.ts";
import { gistOf, replacedByRuling } from "./questions.ts";
import type { Choice, RecordedDecision, Ruling, Spoken } from "./session.ts";

/** Folds entries, in replay order. An entry names what it replaces, so the order decides only the labels. */
export class ChoiceBuilder {
  readonly rulings: Ruling[] = [];
  readonly decisions: RecordedDecision[] = [];
  /** A decision that was stated several times is here under each of its refs. */
  private readonly byRef = new Map<string, Choice>();
  private readonly byGist = new Map<string, RecordedDecision>();
  private readonly undone = new Map<string, { replaces: string[]; gist?: string }>();
  /** The choices that replaced one thing: a choice, or the ref of one that was undone or is in another session. */
  private readonly successors = new Map<Choice | string, Choice[]>();

  constructor(undone: readonly Entry[]) {
    for (const entry of undone) {
      if (entry.kind === "ruling") this.undone.set(refOf(entry, 0), { replaces: replacedByRuling(entry) });
      if (!hasTrait(entry, "spoken")) continue;
      for (const [ref, { choice, replaces = [] }] of decisionsIn(entry)) {
        this.undone.set(ref, { replaces, gist: gistOf(choice) });
      }
    }
  }

  add(entry: Entry): void {
    if (hasTrait(entry, "spoken")) for (const [ref, stated] of decisionsIn(entry)) this.addDecision(entry, ref, stated);
    if (entry.kind !== "ruling") return;
    const label = `R${this.rulings.length + 1}`;
    const ruling: Ruling = { kind: "ruling", ref: refOf(entry, 0), label, entry, replaces: [], retires: [] };
    this.rulings.push(ruling);
    this.byRef.set(ruling.ref, ruling);
    this.link(ruling, replacedByRuling(entry));
  }

  /** Each group holds choices that stand and took the place of one thing, or of one answer in `rivals`, apart. */
  conflicts(rivals: Choice[][]): Choice[][] {
    let groups: Set<Choice>[] = [];
    for (const successors of [...this.successors.values(), ...rivals]) {
      if (successors.length < 2) continue;
      // One turn may split a decision in two. Those are one side.
      const sides = [...new Set(successors.map(({ entry }) => entry))].map((entry) =>
        heirsOf(successors.filter((each) => each.entry === entry)),
      );
      const all = new Set(sides.flat());
      if (sides.every((side) => side.length === all.size)) continue;
      const touching = groups.filter((group) => [...all].some((choice) => group.has(choice)));
      const joined = new Set([...all, ...touching.flatMap((group) => [...group])]);
      groups = [...groups.filter((group) => !touching.includes(group)), joined];
    }
    return groups.map((group) => [...this.rulings, ...this.decisions].filter((choice) => group.has(choice)));
  }

  private addDecision(entry: Spoken, ref: string, { replaces = [], ...stated }: Decision): void {
    const targets = this.resolve(replaces);
    const against = targets.find((target) => typeof target !== "string" && target.kind === "ruling");
    const same = this.byGist.get(gistOf(stated.choice));
    // Seats repeat themselves, and that brings back nothing. To return to an old decision, they replace the newer one.
    const isRepeat = same && replaces.every((each) => same.replaces.includes(each));
    if (same && (isRepeat || (holds(same) && !against))) {
      this.byRef.set(ref, same);
      if (!isRepeat) this.link(same, replaces);
      return;
    }
    const label = `D${this.decisions.length + 1}`;
    const decision: RecordedDecision = { ...stated, kind: "decision", ref, label, entry, replaces: [], retires: [] };
    this.decisions.push(decision);
    this.byRef.set(ref, decision);
    if (!same || !holds(same)) this.byGist.set(gistOf(stated.choice), decision);
    if (against) Object.assign(decision, { against, replaces });
    else this.link(decision, replaces);
  }

  private link(choice: Choice, refs: string[]): void {
    choice.replaces = [...new Set([...choice.replaces, ...refs])];
    for (const target of this.resolve(refs)) {
      const known = this.successors.get(target) ?? [];
      if (target === choice || known.includes(choice)) continue;
      this.successors.set(target, [...known, choice]);
      if (typeof target === "string") continue;
      target.replacedBy = [...known, choice];
      choice.retires.push(target);
    }
  }

  /** To replace a choice that has since been undone is to replace what that one had replaced, and any repeat of it. */
  private resolve(refs: string[]): (Choice | string)[] {
    const reached = new Set(refs);
    for (const ref of reached) for (const earlier of this.undone.get(ref)?.replaces ?? []) reached.add(earlier);
    return [...reached].map((ref) => this.byRef.get(ref) ?? this.byGist.get(this.undone.get(ref)?.gist ?? "") ?? ref);
  }
}

/** Whether a ruling or decision is in force. */
export function holds(choice: Choice): boolean {
  return !choice.replacedBy && !(choice.kind === "decision" && choice.against);
}

/** What stands in the place of these choices now: each itself, or the end of every chain that replaced it. */
export function heirsOf(choices: Choice[]): Choice[] {
  const reached = new Set(choices);
  for (const choice of reached) for (const next of choice.replacedBy ?? []) reached.add(next);
  return [...reached].filter(holds);
}

export function choiceText(choice: Choice): string {
  return choice.kind === "ruling" ? choice.entry.body : choice.choice;
}

/** A caucus outcome that lists no decision is one itself, so that it too can be replaced. */
export function isOutcome({ entry }: RecordedDecision): boolean {
  return entry.kind === "outcome" && !entry.decisions?.length;
}

function decisionsIn(entry: Spoken): [string, Decision][] {
  const outcome = entry.kind === "outcome" && !entry.decisions?.length;
  const stated = outcome ? [{ choice: oneLine(entry.body || (entry.summary ?? ""), 300) }] : (entry.decisions ?? []);
  return stated.map((decision, index) => [decisionRef(entry, index), decision]);
}
