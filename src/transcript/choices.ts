// The user's rulings (R1) and the council's decisions (D1), which are together called choices, and which replaced which.
//
// An entry names what it replaces by a ref, such as `k3v9x0q2m7ab#1`. A ruling can replace either kind of choice. A
// decision cannot replace a ruling. If two clones each replace R1 and then sync, both replacements stand, as a conflict.
import { oneLine } from "../base/text.ts";
import { type Decision, decisionRef, type Entry, refOf } from "./entry.ts";
import { hasTrait } from "./kinds.ts";
import { unlabelled } from "./labels.ts";
import { gistOf, replacedByRuling } from "./questions.ts";
import type { Choice, RecordedDecision, Ruling, Spoken } from "./session.ts";

/** Collects the choices of a log. Call `add` for each entry, in replay order. */
export class ChoiceBuilder {
  readonly rulings: Ruling[] = [];
  readonly decisions: RecordedDecision[] = [];
  /** A decision that several turns stated is one choice, and is here under each of their refs. */
  readonly byRef = new Map<string, Choice>();
  /** Decisions by their text, as `gistOf` gives it, to recognise one that is stated again. */
  private readonly byGist = new Map<string, RecordedDecision>();
  /** The choices in entries that were undone, by ref. A standing choice may still name one. See `resolve`. */
  private readonly undone = new Map<string, { replaces: string[]; gist?: string }>();
  /** For each thing that was replaced, the choices that replaced it. It is a bare ref if it was undone or is another session's. */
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
    const ruling: Ruling = { kind: "ruling", ...unlabelled(refOf(entry, 0)), entry, replaces: [], retires: [] };
    this.rulings.push(ruling);
    this.byRef.set(ruling.ref, ruling);
    this.link(ruling, replacedByRuling(entry));
  }

  /**
   * The groups of choices that are all in force, though each was made to settle the same point: R2 and R3, if two clones
   * each replaced R1. `rivals` adds, for each question, the rulings that answer it, which can conflict in the same way.
   */
  conflicts(rivals: Choice[][]): Choice[][] {
    let groups: Set<Choice>[] = [];
    for (const successors of [...this.successors.values(), ...rivals]) {
      if (successors.length < 2) continue;
      // Choices from one entry are on one side: a turn may replace D1 with both D2 and D3, and that is no conflict.
      const sides = [...new Set(successors.map(({ entry }) => entry))].map((entry) =>
        heirsOf(successors.filter((each) => each.entry === entry)),
      );
      const all = new Set(sides.flat());
      // Nor is there one any more if a later choice replaced every side, so that they all end in the same place.
      if (sides.every((side) => side.length === all.size)) continue;
      // Conflicts that share a choice are reported as one.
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
    // Seats often restate a decision, so the same words get no new label. If D2 has replaced D1, merely restating D1
    // does not bring it back. It comes back, as D3, only if the seat also says that it replaces D2.
    const isRepeat = same && replaces.every((each) => same.replaces.includes(each));
    if (same && (isRepeat || (holds(same) && !against))) {
      this.byRef.set(ref, same);
      if (!isRepeat) this.link(same, replaces);
      return;
    }
    const decision: RecordedDecision = {
      ...stated,
      kind: "decision",
      ...unlabelled(ref),
      entry,
      replaces: [],
      retires: [],
    };
    this.decisions.push(decision);
    this.byRef.set(ref, decision);
    if (!same || !holds(same)) this.byGist.set(gistOf(stated.choice), decision);
    if (against) Object.assign(decision, { against, replaces });
    else this.link(decision, replaces);
  }

  /** Records that `choice` replaces whatever `refs` name. */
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

  /**
   * The choices that `refs` name. A ref that names none in this session is returned as it is.
   *
   * A ref may name a choice that was undone. If R2 replaced R1, R3 replaced R2, and R2 was then undone on another clone,
   * R3 must still replace R1. And if an undone decision was stated again in another turn, the ref names that statement.
   */
  private resolve(refs: string[]): (Choice | string)[] {
    const reached = new Set(refs);
    for (const ref of reached) for (const earlier of this.undone.get(ref)?.replaces ?? []) reached.add(earlier);
    return [...reached].map((ref) => this.byRef.get(ref) ?? this.byGist.get(this.undone.get(ref)?.gist ?? "") ?? ref);
  }
}

/** Whether a choice is in force: nothing has replaced it, and it is not a decision that tried to replace a ruling. */
export function holds(choice: Choice): boolean {
  return !choice.replacedBy && !(choice.kind === "decision" && choice.against);
}

/** What is in force now in the place of `choices`. If R2 replaced R1 and R3 replaced R2, that is R3 for any of the three. */
export function heirsOf(choices: Choice[]): Choice[] {
  const reached = new Set(choices);
  for (const choice of reached) for (const next of choice.replacedBy ?? []) reached.add(next);
  return [...reached].filter(holds);
}

export function choiceText(choice: Choice): string {
  return choice.kind === "ruling" ? choice.entry.body : choice.choice;
}

/** Whether a decision stands for a whole caucus outcome. One that lists no decisions gets a label so that it can be replaced. */
export function isOutcome({ entry }: RecordedDecision): boolean {
  return entry.kind === "outcome" && !entry.decisions?.length;
}

/** The decisions that a turn states, each with its ref. */
function decisionsIn(entry: Spoken): [string, Decision][] {
  const outcome = entry.kind === "outcome" && !entry.decisions?.length;
  const stated = outcome ? [{ choice: oneLine(entry.body || (entry.summary ?? ""), 300) }] : (entry.decisions ?? []);
  return stated.map((decision, index) => [decisionRef(entry, index), decision]);
}
