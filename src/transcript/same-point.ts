// When two findings make the same point. Seats that review at once cannot see each other's findings, and a seat that
// reads the code twice does not remember its own, so one objection is often raised more than once.
import type { RaisedFinding } from "./entry.ts";
import type { Finding, Session } from "./session.ts";
import { openFindings } from "./standing.ts";

/** `task` is there if the finding is a seat's verdict on that task, such as `T2 is missing`. */
type Point = RaisedFinding & { task?: string };

/**
 * Returns a function that gives those of `known` that make the same point as a finding: they have the same title, and
 * their details are not about different tasks or files. Likeness is not enough, or one waiver could silence another blocker.
 */
export function samePointFinder<T extends Point>(known: readonly T[]): (finding: Point) => T[] {
  const byTitle = new Map(known.map((finding) => [comparableTitle(finding), [] as T[]]));
  for (const finding of known) byTitle.get(comparableTitle(finding))?.push(finding);
  return (finding) => (byTitle.get(comparableTitle(finding)) ?? []).filter((other) => !nameOtherPlaces(finding, other));
}

/** The open findings in which other reviewers made the same point as `finding`. */
export function samePointAs(session: Session, finding: Finding): Finding[] {
  const reviewed = openFindings(session).filter(({ raised }) => raised.kind === "review");
  const alike = samePointFinder(reviewed)(finding);
  // A seat that gave one title to two of its findings meant two things by it, so that title identifies no point.
  const seats = new Set(alike.map(({ raised }) => raised.by));
  return alike.includes(finding) && seats.size === alike.length ? alike.filter((other) => other !== finding) : [];
}

/** A list of findings asks `samePointAs` about each one, so every title is needed many times over. */
const titles = new WeakMap<Point, string>();

/** Only case, spacing, quotes and a full stop are overlooked: one other word or sign can make another point. */
function comparableTitle(finding: Point): string {
  const title =
    titles.get(finding) ??
    finding.title
      .toLowerCase()
      .replace(/[`*"'‘’“”]|[.!\s]+$/g, "")
      .replace(/\s+/g, " ")
      .trim();
  titles.set(finding, title);
  return title;
}

/** The two kinds of place that a detail can name: a task, and a file. */
const PLACES = [/\b(?:T|task |step )(\d+(?:\.\d+)*)\b/gi, /\b([\w-]{2,100}\.[a-z]{1,5})\b/gi];

/**
 * Whether each of two details names a place that the other does not. Two findings called `Missing test` are different
 * points if one is about `reader.ts` and the other about `writer.ts`. A verdict on a task is always about that task.
 */
function nameOtherPlaces(one: Point, other: Point): boolean {
  if (one.task !== undefined && one.task === other.task) return false;
  return PLACES.some((pattern) => {
    const placesIn = ({ detail = "" }: Point) => new Set([...detail.matchAll(pattern)].map(([, place]) => place));
    const [first, second] = [placesIn(one), placesIn(other)];
    const isWithin = (some: typeof first, all: typeof first) => [...some].every((place) => all.has(place));
    return !isWithin(first, second) && !isWithin(second, first);
  });
}
