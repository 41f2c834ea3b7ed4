// An entry in words, for commit subjects, the log, rendered pages and prompts. Nothing here is escaped.

import { fenced, listOf, mentions, oneLine, plural, quote } from "../base/text.ts";
import {
  type Annotation,
  type Attachment,
  allPassed,
  BF,
  type Entry,
  type Judgement,
  outerAgentOf,
  USER,
  userNameOf,
} from "./entry.ts";
import { hasTrait } from "./kinds.ts";
import { lacksWords } from "./record.ts";
import { agentBehind, isSeated, stillSits } from "./seating.ts";
import type { Choice, Session, Spoken } from "./session.ts";
import { isSignOff, signOffsOf } from "./standing.ts";

/** Who an entry is from: `Claude` for a seat, the name in the git identity for the user, and the login for a reviewer. */
export function speakerOf(entry: Entry): string {
  if (entry.kind === "comment") return entry.login;
  // bf writes the checkpoint at the end of a finalize. The user's request for that is an earlier entry.
  if (entry.kind === "checkpoint" && !entry.author) return BF;
  if (entry.by === USER) return userNameOf(entry);
  if (entry.by === BF) return BF;
  return `${seatTitle(entry.by)}${"agent" in entry && entry.agent ? ` (${entry.agent})` : ""}`;
}

/**
 * Who took a turn, for giving credit: usually just `@codex`. If `bf seat` has ever changed that seat, the name alone
 * would not say who spoke, so the agent and model are added: `@codex (codex, gpt-5; since replaced)`.
 */
export function creditOf(session: Session, turn: Spoken, name = `@${turn.by}`): string {
  const isChanged = session.entries.some((entry) => entry.kind === "seat" && entry.seat === turn.by);
  if (!isChanged && !turn.agent) return name;
  const who = [agentBehind(session, turn), turn.usage?.model].filter(Boolean).join(", ");
  const fate = isSeated(session, turn.by) ? "replaced" : "removed";
  return `${name} (${oneLine(who, 100)}${stillSits(session, turn) ? "" : `; since ${fate}`})`;
}

/** Who signed off the plan text with this `hash`, as in `@codex and @gemini`. Empty if nobody has. */
export function signersOf(session: Session, hash?: string): string {
  return listOf(signOffsOf(session, hash).map((review) => creditOf(session, review)));
}

function describeSeatChange({ seat, change, agent, model, effort, role, unset = [] }: Entry<"seat">): string {
  const given = [model && `the model ${model}`, effort && `${effort} effort`, role && "a role"];
  const settings = listOf([...given, ...unset.map((key) => `no ${key} of its own`)].flatMap((words) => words || []));
  if (change === "remove") return `removed the seat @${seat}`;
  if (change === "set") return `gave @${seat} ${settings}`;
  const added = `added the seat @${seat}${agent === seat ? "" : `, filled by ${agent}`}`;
  return `${change === "add" ? added : `gave the seat @${seat} to ${agent}`}${settings && `, with ${settings}`}`;
}

/** `Claude` for the seat `claude`, and `Claude (outside the council)` for `outer-claude`. */
export function seatTitle(seat: string): string {
  const agent = outerAgentOf(seat);
  if (agent) return `${seatTitle(agent)} (outside the council)`;
  return seat.charAt(0).toUpperCase() + seat.slice(1);
}

/** The label, such as `F3`, of the finding with this ref. The finding may be gone, if its review was undone. */
export function findingLabel(session: Session, ref: string): string {
  return session.findings.find((finding) => finding.ref === ref)?.label ?? "an earlier finding";
}

/** As in `Codex reviewed the plan`. */
export function whoDidWhat(session: Session, entry: Entry): string {
  return `${speakerOf(entry)} ${actionOf(session, entry)}`;
}

/** What the speaker did, as in "Codex *reviewed the plan*". */
export function actionOf(session: Session, entry: Entry): string {
  switch (entry.kind) {
    case "session":
      return `started the session with ${mentions(entry.seats.map(({ name }) => name))}`;
    case "fork":
      return `forked the session from ${entry.origin.name}`;
    case "message":
      return `asked ${mentions(entry.to)}`;
    case "typed":
      return "asked for this in plan mode";
    case "caucus":
      return "called a caucus";
    case "start-draft":
      if (entry.amend) return `asked @${entry.lead} to amend the plan`;
      if (entry.answering) return `asked @${entry.lead} to answer the pull request's comments`;
      return `asked @${entry.lead} for a draft, with ${entry.rounds ? `up to ${plural(entry.rounds, "round")} of` : "no"} review`;
    case "start-review":
      return `asked ${mentions(entry.reviewers)} for a ${entry.cold ? "cold " : ""}review${entry.body ? ", with a focus" : ""}`;
    case "start-finalize":
      return "asked to finalize the plan";
    case "continue":
      if (entry.by === BF) return "gave the floor back to the seats";
      return entry.budget ? `let the seats go on for ${plural(entry.budget.turns, "turn")}` : "let the seats go on";
    case "retry":
      return `asked @${entry.seat} to answer again`;
    case "seat":
      return describeSeatChange(entry);
    case "reply":
      if (entry.round === undefined) return "replied";
      return entry.round === 0 ? "took a position in the caucus" : `argued round ${entry.round} of the caucus`;
    case "outcome":
      return "wrote the outcome of the caucus";
    case "verdict":
      if (entry.status === "converged") return "confirmed the outcome";
      return entry.status ? "dissented from the outcome" : "answered the outcome without confirming it";
    case "draft":
      return "drafted the plan";
    case "revision":
      return entry.amended ? "amended the plan" : "revised the plan";
    case "answer":
      if (entry.misses) return "sent edits that do not fit the plan";
      if (entry.drops) return "sent a plan with parts missing";
      return entry.incomplete ? "replied without a plan" : "answered, leaving the plan as it is";
    case "review":
      return `${isSignOff(entry) ? "signed off" : "reviewed"} the plan${entry.cold ? " cold" : ""}`;
    case "handoff":
      return entry.reason === "adopt" ? "summed up an earlier chat" : `wrote a handoff for @${entry.for}`;
    case "edit":
      if (entry.landed) return `edited the plan by hand on ${oneLine(entry.landed)}`;
      if (entry.from) return `brought in the plan from ${oneLine(entry.from)}`;
      if (entry === session.plans[0]) return "brought in a plan";
      return entry.by === BF ? "merged changes to the plan" : "edited the plan by hand";
    case "checkpoint":
      return "finalized the plan";
    case "lead":
      return entry.lead === "auto" ? "left the choice of lead to the votes" : `made @${entry.lead} the lead`;
    case "title":
      return `renamed the session to "${oneLine(entry.title)}"`;
    case "project":
      return `filed the session under ${oneLine(entry.project ?? "Inbox")}`;
    case "archive":
      return entry.archived ? "archived the session" : "brought the session back from the archive";
    case "ruling": {
      const ruling = session.rulings.find((each) => each.entry.id === entry.id);
      const question = entry.answers && ruling?.question;
      const replaced = labelsOf(ruling?.retires ?? []);
      const notes = [question && `answering ${question.label}`, replaced && `replacing ${replaced}`];
      return [`made ruling ${ruling?.label}`, ...notes.filter(Boolean)].join(", ");
    }
    case "dismissal":
      return `dismissed ${labelsOf(session.questions.filter(({ answer }) => answer?.id === entry.id)) || "a question"}`;
    case "waiver":
      return `waived ${listOf([entry.finding, ...(entry.also ?? [])].map((ref) => findingLabel(session, ref)))}`;
    case "evidence":
      return `checked ${oneLine(entry.task, 40)}, which ${allPassed(entry.commands) ? "passed" : "failed"}`;
    case "start-verify":
      return `asked @${entry.seat} to read the code for ${oneLine(listOf(entry.tasks.map(({ task }) => task)))}`;
    case "inspection":
      return "read the code against the plan";
    case "precedent":
      return `gave the seats ${plural(entry.items.length, "precedent")} from merged plans`;
    case "labels":
      return "kept this clone's labels";
    case "undo":
      return `took back ${plural(entry.undoes.length, "entry", "entries")}`;
    case "annotation":
      return `commented on ${oneLine(listOf([...new Set(entry.comments.map(placeOf))]))}`;
    case "comment": {
      const finding = session.findings.find(
        ({ raised }) => raised.kind === "comment" && raised.source === entry.source,
      );
      const change = entry.deleted ? "deleted a comment" : entry.supersedes ? "updated a comment" : "commented";
      const verb = entry.resolved && !entry.deleted ? `${change} (resolved)` : change;
      const place = entry.path ? `${oneLine(entry.path.replace(/.*\//, ""))}${entry.line ? `:${entry.line}` : ""}` : "";
      return `${verb} on ${place || "the pull request"}${entry.outdated ? " (outdated)" : ""}, as ${finding?.label}`;
    }
  }
}

/** Where one of the user's comments is: `T4`, `lines 12-15` or `the plan`. */
export function placeOf({ task, line, last }: Annotation): string {
  if (task) return oneLine(task, 40);
  if (line === undefined) return "the plan";
  return last === line ? `line ${line}` : `lines ${line}-${last}`;
}

export function attachmentsOf(entry: Entry): Attachment[] {
  return ("attachments" in entry && entry.attachments) || [];
}

/** As in `R2 and D3`. */
export function labelsOf(items: readonly { label: string }[]): string {
  return listOf(items.map(({ label }) => label));
}

/** The sentence for one of `Session.conflicts`, which the terminal, the pages and the brief all use. */
export function conflictOf(choices: Choice[]): string {
  return `${labelsOf(choices)} are in conflict: each was made to settle the same point, and none replaces another.`;
}

/** The line in which a seat summed up its turn, or nothing. */
export function ownSummary(entry: Entry): string {
  return ("summary" in entry && entry.summary) || "";
}

/** What to show of an entry in a conversation: all that was said, and any edit of the plan that it proposes. */
export function wordsOf(entry: Entry): string {
  const proposal = hasTrait(entry, "spoken") && entry.proposal;
  const proposed = proposal && `Proposed to the lead, and not applied:\n\n${fenced(proposal, "diff")}`;
  return [spokenWordsOf(entry), proposed].filter(Boolean).join("\n\n");
}

/** The final message, below whatever the seat said on the way to it. */
export function spokenWordsOf(entry: Entry): string {
  const earlier = hasTrait(entry, "spoken") && entry.earlier;
  return [earlier && quote(`Earlier in this turn: ${earlier}`), finalWordsOf(entry)].filter(Boolean).join("\n\n");
}

/** The entry's body, unless that is a plan: then it is what was said beside it. */
export function finalWordsOf(entry: Entry): string {
  if (lacksWords(entry) && hasTrait(entry, "asks", "spoken", "holdsPlan")) return "[These words were not published.]";
  if (hasTrait(entry, "writesPlan")) return [entry.summary, entry.remarks].filter(Boolean).join("\n\n");
  return entry.kind === "edit" || entry.kind === "start-verify" ? "" : entry.body;
}

/** Whether an entry is part of a caucus's debate, which the user sees only on request. The outcome and any dissent are not. */
export function isFolded(entry: Entry): boolean {
  return entry.kind === "reply" ? entry.round !== undefined : entry.kind === "verdict" && entry.status === "converged";
}

/** How a task's command ended: `passed`, `exited with 1`, or what stopped it, such as a timeout. */
export function endOf({ exit, ended }: { exit?: number | null; ended?: string | null }): string {
  return exit === 0 ? "passed" : (ended ?? `exited with ${exit}`);
}

/** A seat's verdict on a task, as in `partly (src/a.ts:3). It has no test.` */
export function verdictOf({ verdict, at, why }: Judgement): string {
  return joined(`${verdict}${at ? ` (${at})` : ""}`, why);
}

/** Two sentences as one text, with a full stop between them if the first has none. */
export function joined(first: string, second: string | undefined): string {
  return second ? `${first}${/[.!?:]$/.test(first) ? "" : "."} ${second}` : first;
}
