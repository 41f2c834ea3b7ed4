// Seats that review at once cannot see each other's findings, and often raise the same one.
import type { Finding, Session } from "./session.ts";
import { openFindings } from "./standing.ts";

const titles = new WeakMap<Finding, string>();

/** Only case, spacing, quotes and a full stop are overlooked: one other word or sign can make another point. */
function titleOf(finding: Finding): string {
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

const PLACES = [/\b(?:T|task |step )(\d+(?:\.\d+)*)\b/gi, /\b([\w-]{2,100}\.[a-z]{1,5})\b/gi];

/** Under one title, such as `Missing test`, details that name other tasks or other files are other points. */
function areElsewhere(one: Finding, other: Finding): boolean {
  return PLACES.some((pattern) => {
    const placesIn = ({ detail = "" }: Finding) => new Set([...detail.matchAll(pattern)].map(([, place]) => place));
    const [first, second] = [placesIn(one), placesIn(other)];
    const isWithin = (some: typeof first, all: typeof first) => [...some].every((place) => all.has(place));
    return !isWithin(first, second) && !isWithin(second, first);
  });
}

/** The standing findings in which other seats raised this one's point: the same title, about the same places. */
export function samePointAs(session: Session, finding: Finding): Finding[] {
  if (finding.raised.kind !== "review") return [];
  const title = titleOf(finding);
  const alike = openFindings(session).filter(
    (other) => other.raised.kind === "review" && titleOf(other) === title && !areElsewhere(finding, other),
  );
  // A seat that uses a title twice means two things by it, so it tells nothing apart.
  const seats = new Set(alike.map(({ raised }) => raised.by));
  return alike.includes(finding) && seats.size === alike.length ? alike.filter((other) => other !== finding) : [];
}
