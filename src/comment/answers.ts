// What became of the user's comments in one run of the council.

import { findHunks } from "../plan/changes.ts";
import type { CommentNews } from "../session/events.ts";
import type { Annotation } from "../transcript/entry.ts";
import { hasTrait } from "../transcript/kinds.ts";
import type { Session } from "../transcript/session.ts";
import { isUserComment } from "../transcript/standing.ts";
import { PlanText, type Span } from "./place.ts";

/** The comments that the lead answered since `start`, the session before the run, and those that it passed over. */
export function commentNews(start: Session, session: Session): CommentNews[] {
  const turns = session.entries.filter((entry) => hasTrait(entry, "responds") && !start.byId.has(entry.id));
  // In talk the lead may change the plan, and is not asked for answers.
  const wasAsked = turns.length > 0 && session.work === session.planning;
  const changesAt = changeFinder(session);
  return session.findings
    .filter(isUserComment)
    .filter(({ state, answers }) => (state === "open" ? wasAsked : answers.some(({ entry }) => turns.includes(entry))))
    .map((finding) => ({ finding, changes: changesAt(finding.comment) }));
}

/**
 * Returns a function that gives what has changed at a comment's lines since it was made, or else in the task that has
 * them. Each line starts with `+` or `-`. It gives undefined for a comment on the whole plan.
 */
function changeFinder({ plans, plan }: Session): (comment: Annotation) => string[] | undefined {
  const known = new Map<string, { text: PlanText; hunks: ReturnType<typeof findHunks> }>();
  return ({ plan: hash, line, last }) => {
    // A clone that has only a pull request's record lacks the text of earlier versions.
    const version = plans.findLast((each) => each.plan === hash && each.body !== "");
    if (!version || !plan || !line || !last) return undefined;
    const { text, hunks } = known.get(hash) ?? {
      text: new PlanText(version),
      hunks: findHunks(version.body, plan.body),
    };
    known.set(hash, { text, hunks });
    // Lines that were only added, with `oldLines` 0, count for the text above them.
    const within = (span: Span) =>
      hunks.flatMap(({ oldStart, oldLines, lines }) => {
        const touches = oldStart - (oldLines ? 0 : 1) <= span.last && oldStart + oldLines > span.line;
        return touches ? lines.filter((each) => each.slice(1).trim() !== "") : [];
      });
    const exact = within({ line, last });
    return exact.length > 0 ? exact : within(text.taskAround({ line, last }) ?? { line, last });
  };
}
