// The description of a pull request, for a reviewer who has five minutes and no `bf`. All its wording is here: to add a
// section, add a row to `lists` in `renderDescription`.

import { listOf, oneLine } from "../base/text.ts";
import { LONGEST, type Pull } from "../forge/forge.ts";
import { withBlock } from "../forge/markers.ts";
import { outlineOf } from "../plan/outline.ts";
import type { Journal } from "../session/journal/journal.ts";
import { changesInWords } from "../transcript/amendments.ts";
import { choiceText } from "../transcript/choices.ts";
import { conflictOf, creditOf, joined, seatTitle, speakerOf } from "../transcript/describe.ts";
import { BF, DECISIONS_FILE, type Entry, PLAN_FILE, sessionFolder } from "../transcript/entry.ts";
import { countBlockers, gradeOf, lastWordOn } from "../transcript/finding.ts";
import { hashIn, isSameText } from "../transcript/plan-hash.ts";
import { departuresOf } from "../transcript/precedent.ts";
import type { Session } from "../transcript/session.ts";
import {
  type Dissent,
  dissentOf,
  lastWritten,
  openBlockers,
  openFindings,
  openQuestions,
  signOffsOf,
  stageOf,
  standingDecisions,
  standingRulings,
} from "../transcript/standing.ts";
import { unheardCautions } from "../transcript/up-to-date.ts";
import { type Amending, amendingIn } from "./amendment.ts";
import { belongsToPull } from "./comments.ts";
import type { ReviewBranch } from "./find.ts";
import { labelsSpeltOut } from "./glossary.ts";
import { outgoingLine, outgoingQuote } from "./outgoing.ts";
import type { Version } from "./review-branch.ts";
import { pullTitleOf } from "./title.ts";

interface DescriptionInput {
  session: Session;
  plan: string;
  amending?: Amending;
  /** Markdown that leads to a file of the session on its branch. */
  link(text: string, file: string): string;
  /** The plan at a commit. It outlives the branch. */
  permalink?: string;
  /** The address of an open request from the planning branch. */
  replaces?: string;
  /** Whether the comment was made on this very request. A reviewer sees it there, so it is not listed again. */
  isOnPage(comment: Entry<"comment">): boolean;
}

/** How many items each list may have. If the description is too long with 12, it is tried with 6, and so on. */
const LIST_LENGTHS = [12, 6, 3, 1, 0] as const;
const MOST_REPORTS = 3;

/**
 * The title and text for the request that holds `version`. `pull` is that request, if it exists. `description` is bf's
 * part, and `body` is the whole text, with whatever people have written around that part.
 */
export async function titleAndBodyOf(journal: Journal, review: ReviewBranch, version: Version, pull: Pull | undefined) {
  const { session, plan, commit } = version;
  const { forge } = review.choice;
  const pathOf = (file: string) => `${sessionFolder(journal.name)}/${file}`;
  const link = (text: string, file: string) =>
    forge ? `[${text}](${forge.fileUrl(review.remote, pathOf(file))})` : `${text}: \`${pathOf(file)}\``;
  const around = pull?.body ?? "";
  const room = LONGEST.description - withBlock(around, "").length;
  const amending = amendingIn(session, plan, version.base);
  const description = renderDescription(
    {
      session,
      amending,
      plan,
      link,
      permalink: forge?.fileUrl({ commit }, pathOf(PLAN_FILE)),
      replaces: review.old?.pull.url,
      isOnPage: (comment) => !!pull && belongsToPull(pull, comment),
    },
    room,
  );
  return {
    title: await pullTitleOf(journal, plan, pull?.title, amending),
    body: withBlock(around, description),
    description,
  };
}

/** At most `room` characters, where that is possible at all. The link to the plan comes first and is never cut. */
export function renderDescription(subject: DescriptionInput, room: number): string {
  const { session, plan, link, permalink, replaces } = subject;
  const head = `**${link("Read the plan", PLAN_FILE)}**`;
  const others = [link("decisions", DECISIONS_FILE), replaces && `[the request that this replaces](${replaces})`];
  const top = [head, permalink && `[this version](${permalink})`, ...others].filter(Boolean).join(" · ");
  const goal = subject.amending
    ? amendmentPart(session, subject.amending)
    : `## Goal\n\n${outgoingQuote(outlineOf(plan).goal ?? session.title, 1500)}`;
  const signOff = `## Sign-off\n\n${signOffOf(session, hashIn(session, plan))}`;
  const ending =
    `Models wrote this plan, and Botference rendered this summary from their record. To review it, comment on the ` +
    `lines of \`${PLAN_FILE}\` in the diff, or suggest a change. The other files are generated.`;

  const { rulings, decisions, dissent, questions, findings } = itemsToList(subject);
  const lists = [
    list("Conflicts", session.conflicts, (choices) =>
      item(conflictOf(choices), choices.map((each) => `${each.label}: ${oneLine(choiceText(each), 150)}`).join("; ")),
    ),
    list("Against precedent", departuresOf(session), ({ label, old }) => item(`${label} goes against ${old}`)),
    list("The author's rulings", rulings, ({ entry }) => item(entry.body)),
    list("Key decisions", decisions, ({ choice, why, rejected }) =>
      item(joined(choice, why), rejected?.length ? `Rejected: ${rejected.join("; ")}` : undefined),
    ),
    list("Dissent", dissent, dissentItem),
    list("Open findings", findings, (each) => item(`${each.label} (${gradeOf(each)}): ${each.title}`)),
    list("Questions for the reviewer", questions, ({ text, recommended }) =>
      item(text, recommended && `Recommended: ${recommended.answer}`),
    ),
  ];

  const attempts = LIST_LENGTHS.map((most) => {
    const sections = lists.map(({ heading, items, count }) => {
      const more = `- ${count - most} more in ${link("the record", DECISIONS_FILE)}`;
      return count > 0 && [`## ${heading}\n`, ...items.slice(0, most), ...(count > most ? [more] : [])].join("\n");
    });
    const summary = [goal, ...sections, signOff].filter(Boolean).join("\n\n");
    const labels = labelsSpeltOut(session, summary);
    return [top, summary, labels && `## Labels\n\n${labels}`, "---", ending].filter(Boolean).join("\n\n");
  });
  return [...attempts, `${top}\n\n${signOff}`].find((text) => text.length <= room) ?? head;
}

function amendmentPart(session: Session, { reports, branch, before, tasks }: Amending): string {
  const wrong = reports
    .slice(-MOST_REPORTS)
    .map((entry) => `${outgoingLine(speakerOf(entry), 80)} reported:\n\n${outgoingQuote(entry.body, 1500)}`);
  const changes = changesInWords(tasks).map((sentence) => `- ${outgoingLine(sentence, 1000)}`);
  const signed = signersIn(session, hashIn(session, before));
  const approval = signed.length > 0 ? `, where ${listOf(signed)} signed them off` : "";
  const kept = `The unchanged tasks are as they stand on ${branch}${approval}. They keep their ticks and evidence.`;
  return ["## What was wrong", ...wrong, "## Tasks", changes.join("\n") || "None.", tasks.kept && outgoingLine(kept)]
    .filter(Boolean)
    .join("\n\n");
}

/** What the lists are made from. An amendment's request leaves out what an earlier request has merged. */
function itemsToList({ session, isOnPage, amending }: DescriptionInput) {
  const isNew = ({ entry }: { entry: Entry }) => amending?.isNew(entry) ?? true;
  const dissent = dissentOf(session).filter(isNew);
  const disputed = new Set(dissent.map(({ finding }) => finding));
  return {
    rulings: standingRulings(session).filter(isNew),
    decisions: standingDecisions(session).filter(isNew),
    dissent,
    findings: openFindings(session)
      .filter((finding) => !disputed.has(finding))
      .filter(({ raised }) => raised.kind !== "comment" || !isOnPage(raised)),
    questions: openQuestions(session),
  };
}

function list<T>(heading: string, all: T[], render: (point: T) => string) {
  return { heading, count: all.length, items: all.slice(0, LIST_LENGTHS[0]).map(render) };
}

function item(text: string, below?: string): string {
  return `- ${outgoingLine(text, 400)}${below ? `\n  - ${outgoingLine(below, 400)}` : ""}`;
}

function dissentItem({ words, entry, finding }: Dissent): string {
  const who = entry.kind === "comment" ? entry.login : seatTitle(entry.by);
  return item(`${who}: ${words}`, finding && lastWordOn(finding));
}

function signersIn(session: Session, hash: string): string[] {
  return signOffsOf(session, hash).map((review) => creditOf(session, review, seatTitle(review.by)));
}

function signOffOf(session: Session, hash: string): string {
  const written = lastWritten(session);
  const author = written && creditOf(session, written, seatTitle(written.by));
  const signed = signersIn(session, hash);
  const blockers = openBlockers(session);
  const edited = session.plan?.kind === "edit" || !isSameText(session, session.plan?.plan, hash);
  // bf's own edit joins two people's changes, or keeps one through an undo.
  const how = session.plan?.by === BF ? "merged with other changes" : "edited by hand";
  const sentences = [
    author ? `Written by ${author}${edited ? `, then ${how}` : ""}.` : "Written by hand.",
    `${signed.length > 0 ? listOf(signed) : "No model has"} signed off this exact text.`,
    stageOf(session, hash) === "finalized" ? "Finalized." : "Not finalized yet.",
    ...unheardCautions(session, ({ entry }) => `the ruling "${oneLine(entry.body, 60)}"`),
    blockers.length > 0 ? `${countBlockers(blockers)} ${blockers.length === 1 ? "is" : "are"} open.` : "",
  ];
  return outgoingLine(sentences.join(" "), 1000);
}
