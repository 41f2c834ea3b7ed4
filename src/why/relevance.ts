// Which records bear on some words. Among many plans, a word that most of them have says nothing. Among one or two,
// rarity cannot be measured, so one shared word is enough only where the record itself marks it as what it is about.
import { posix } from "node:path";
import { finderOf, isSameWord, packed, scan, startOf, type Term, termsIn, wordsIn } from "./terms.ts";

/** The packed terms of a plan. */
export interface Topic {
  heading: string;
  /** The words that say what it is about. */
  subject: string;
}

interface Worded {
  /** The packed terms of each part of the item: its words, its reason, each rejected option. */
  terms: string[];
}

export interface Searchable<Item extends Worded> {
  topic: Topic;
  /** Every stem of the topic and the items, once, each after a space. */
  vocabulary: string;
  details(): { items: Item[] };
}

/** A word that is less rare than this never makes a match alone. Of 10 plans, 6 may have it; of 500, 57. */
const RARE = 0.35;
/** Rarity is worked out as if there were this many more plans, on other subjects. */
const UNSEEN_PLANS = 9;
/** How much of a short text's weight must be shared for it to count as repeated. */
const MOST_OF = 0.62;

/** The stems of the words in files' own names: `retry` and `budget` for `src/retry-budget.test.ts`. */
export function stemsOfFiles(files: readonly string[]): string[] {
  const names = files.map((file) => posix.basename(file).replace(/(?<=.)\..*/, ""));
  return termsIn(names.join("\n").replaceAll("_", " ")).flatMap(({ stem, weight }) => (weight >= 0.5 ? stem : []));
}

/** A word of the heading or title is the subject if it is a name, names a file, or recurs as the plan's top words do. */
export function topicOf(title: string, plan: string, fileStems: readonly string[]): Topic {
  const heading = termsIn(/^#{1,2} +(.+)/m.exec(plan)?.[1] ?? "");
  const words = wordsIn(plan).filter(({ weight }) => weight >= 0.75);
  const counts = new Map<string, number>();
  for (const { stem } of words) counts.set(stem, (counts.get(stem) ?? 0) + 1);
  // A label such as `Verify:` comes once a task, and is not what the plan says.
  const labels = new Set(wordsIn((plan.match(/\p{L}+(?=\**:)/gu) ?? []).join("\n")).map(({ stem }) => stem));
  const most = [...counts].reduce((top, [stem, count]) => (labels.has(stem) ? top : Math.max(top, count)), 0);
  const isSubject = ({ stem, weight, isName }: Term, least: number) =>
    fileStems.some((other) => isSameWord(stem, other)) ||
    (weight >= 0.75 && words.filter((word) => isSameWord(stem, word.stem)).length >= (isName ? 2 : least));
  const subject = [
    ...heading.filter((term) => isSubject(term, Math.max(2, most / 3))),
    // The title is the user's question, with all its small words, so more is asked of it.
    ...termsIn(title).filter((term) => isSubject(term, Math.max(4, most * 0.75))),
  ];
  return { heading: packed(heading.length > 0 ? heading : termsIn(title)), subject: packed(subject) };
}

/** One part of an item, packed. The name of one of its plan's files is a name; `NOT` is none if `prose` has `not`. */
export function partOf(text: string, prose: string, fileStems: readonly string[]): string {
  const calm = text.replace(/\p{Lu}{3,}/gu, (word) =>
    prose.includes(` ${word.toLowerCase()} `) ? word.toLowerCase() : word,
  );
  return packed(termsIn(calm).map((term) => (fileStems.includes(term.stem) ? { ...term, isName: true } : term)));
}

export function vocabularyOf({ heading, subject }: Topic, items: readonly Worded[]): string {
  const all = [heading, subject, ...items.flatMap(({ terms }) => terms)].flatMap((text) => text.match(/\S+/g) ?? []);
  return [...new Set(all.map((term) => ` ${term.slice(0, -1)}`))].join("");
}

interface Overlap {
  /** The question's terms that the text has, each with the text's own form of it. */
  shared: Map<Term, Term>;
  /** The weight of the whole text. */
  size: number;
}

/**
 * Scores the items that bear on `text`, and leaves out the rest. With `isSearch`, the words were chosen to find something,
 * so it is enough that a record has most of them.
 */
export function relevanceTo<Item extends Worded, Plan>(
  text: string,
  plans: readonly (Plan & Searchable<Item>)[],
  { isSearch = false } = {},
): Map<Item, { plan: Plan; score: number }> {
  const asked = termsIn(text);
  const overlap = overlapWith(asked);
  const heldIn = finderOf(asked);
  const heldBy = plans.map((plan) => ({ plan, held: heldIn(plan.vocabulary) }));
  const holders = new Map<Term, number>();
  for (const term of heldBy.flatMap(({ held }) => held)) holders.set(term, (holders.get(term) ?? 0) + 1);
  const total = plans.length + UNSEEN_PLANS + 1;
  const rarity = (term: Term) => Math.log(total / (holders.get(term) ?? 1)) / Math.log(total);
  const weightOf = (terms: Iterable<Term>) => [...terms].reduce((sum, term) => sum + term.weight * rarity(term), 0);
  const size = weightOf(asked);
  /** How alike two texts must be. It eases as there are more plans to tell common words by. */
  const alike = 0.25 + 0.25 / Math.sqrt(plans.length);

  const bears = ({ shared, size: theirs }: Overlap): boolean => {
    if (shared.size === 0) return false;
    const rare = [...shared].filter(([term]) => rarity(term) >= RARE);
    // Capitals may be for emphasis, so a short word must look like a name on both sides.
    const isNamed = ([ours, their]: [Term, Term]) =>
      (ours.isName || their.isName) && Math.min(ours.weight, their.weight) >= 0.75;
    if (rare.some(isNamed)) return true;
    const long = rare.filter(([term]) => term.weight >= 0.5);
    const covered = long.reduce((sum, [, their]) => sum + their.weight, 0);
    if (covered >= 0.75 && covered / theirs >= MOST_OF) return true;
    const common = [...shared].reduce(
      (sum, [ours, their]) => sum + Math.min(ours.weight, their.weight) * rarity(ours),
      0,
    );
    return long.length > 1 && common / Math.sqrt(size * theirs) >= alike * (long.length > 2 ? 0.8 : 1);
  };
  const isFound = (shared: Iterable<Term>) => isSearch && weightOf(shared) / size >= MOST_OF;

  const scores = new Map<Item, { plan: Plan; score: number }>();
  for (const { plan, held } of heldBy) {
    // Most plans share only common words with a question, and then none of their items can bear on it.
    if (!held.some((term) => rarity(term) >= RARE) && !isFound(held)) continue;
    const [heading, subject] = [overlap(plan.topic.heading), overlap(plan.topic.subject)];
    const topic = together([heading, subject]);
    const isOnSubject = [...subject.shared.keys()].some((term) => rarity(term) >= RARE) || bears(heading);
    for (const item of plan.details().items) {
      const parts = item.terms.map(overlap);
      const own = together(parts);
      const isDirect = parts.some(bears) || bears(own) || isFound(own.shared.keys());
      if (!isDirect && !isOnSubject && !isFound(together([topic, own]).shared.keys())) continue;
      const score = (isDirect ? 2 : 1) * weightOf(own.shared.keys()) + weightOf(topic.shared.keys());
      scores.set(item, { plan, score });
    }
  }
  return scores;
}

const NOTHING: Overlap["shared"] = new Map();

function overlapWith(asked: readonly Term[]): (packedTerms: string) => Overlap {
  const byStart = new Map<number, Term[]>();
  for (const term of asked) byStart.set(startOf(term.stem), [...(byStart.get(startOf(term.stem)) ?? []), term]);
  const starts = new Set(byStart.keys());
  return (text) => {
    let shared: Overlap["shared"] | undefined;
    const size = scan(text, starts, (their) => {
      const ours = byStart.get(startOf(their.stem))?.find(({ stem }) => isSameWord(stem, their.stem));
      if (ours) shared = (shared ?? new Map()).set(ours, their);
    });
    return { shared: shared ?? NOTHING, size };
  };
}

function together(overlaps: readonly Overlap[]): Overlap {
  const some = overlaps.filter(({ shared }) => shared.size > 0);
  return {
    shared: some.length > 1 ? new Map(some.flatMap(({ shared }) => [...shared])) : (some[0]?.shared ?? NOTHING),
    size: overlaps.reduce((sum, { size }) => sum + size, 0),
  };
}
