// Finds the records that bear on some words, and has minisearch rank them. Whether a record matches at all is decided
// by `bearsOn`, and not by its score: among one or two plans, every word looks rare, and so scores well.
// A stop list would mend that only for English.
import { posix } from "node:path";
import MiniSearch from "minisearch";
import { allTerms, distinctTerms, formsPattern, isSameWord, type Term, WEIGHT } from "./terms.ts";

/** One piece of text, such as a ruling or a rejected option, as it is cached for searching. */
export interface Phrase {
  /** With spaces between them. */
  stems: string;
  /** Those of the stems that are names, likewise. */
  names: string;
  /** The sum of the terms' weights. */
  weight: number;
}

export interface Topic {
  /** The plan's first heading, or else the session's title. */
  heading: Phrase;
  /** The few words that say what the plan is about, such as `export`. */
  subject: Phrase;
}

interface Searchable<Item> {
  topic: Topic;
  items: readonly Item[];
}

/** A word that is less rare than this never makes a match alone. Of 10 plans, 6 may have it; of 500, 57. */
const RARE = 0.35;
/** Rarity is worked out as if there were this many more plans, on other subjects. */
const UNSEEN_PLANS = 9;
/** How much of a short text's weight another must share to count as repeating it. */
const MOST_OF = 0.62;
/** The score of the best match. The same as that of a record which names the very file that was asked about. */
const TOP_SCORE = 4;

/** The stems of the words in files' own names: `retr` and `budget` for `src/retry-budget.test.ts`. */
export function fileNameStems(files: readonly string[]): string[] {
  const names = files.map((file) => posix.basename(file).replace(/(?<=.)\..*/, ""));
  const terms = distinctTerms(names.join("\n").replaceAll("_", " "));
  return terms.flatMap(({ stem, weight }) => (weight >= WEIGHT.short ? stem : []));
}

/** A word of the heading or the title is in the subject if it names one of the plan's files, or the plan repeats it. */
export function planTopic(title: string, plan: string, fileStems: readonly string[]): Topic {
  const heading = distinctTerms(/^#{1,2} +(.+)/m.exec(plan)?.[1] ?? "");
  const words = allTerms(plan).filter(({ weight }) => weight >= WEIGHT.medium);
  const counts = new Map<string, number>();
  for (const { stem } of words) counts.set(stem, (counts.get(stem) ?? 0) + 1);
  // A label such as `Verify:` comes once a task, and is not what the plan is about.
  const labels = new Set(allTerms((plan.match(/(?<!\p{L})\p{L}+(?=\**:)/gu) ?? []).join("\n")).map(({ stem }) => stem));
  const topCount = [...counts].reduce((top, [stem, count]) => (labels.has(stem) ? top : Math.max(top, count)), 0);
  const timesUsed = (stem: string) =>
    [...counts].reduce((sum, [other, count]) => (isSameWord(stem, other) ? sum + count : sum), 0);
  const isSubject = ({ stem, weight, isName }: Term, repeats: number) =>
    fileStems.some((other) => isSameWord(stem, other)) ||
    (weight >= WEIGHT.medium && timesUsed(stem) >= (isName ? 2 : repeats));
  const subject = [
    ...heading.filter((term) => isSubject(term, Math.max(2, topCount / 3))),
    // The title is the user's question, with words such as "how" and "work", so its words need more repeats.
    ...distinctTerms(title).filter((term) => isSubject(term, Math.max(4, topCount * 0.75))),
  ];
  return { heading: toPhrase(heading.length > 0 ? heading : distinctTerms(title)), subject: toPhrase(subject) };
}

/**
 * One text of a record, such as its reason. A word that names one of the plan's files counts as a name.
 * `NOT` does not, if `planText` also has `not`: there the capitals are emphasis.
 */
export function recordPhrase(text: string, planText: string, fileStems: readonly string[]): Phrase {
  const unemphasised = text.replace(/\p{Lu}{3,}/gu, (word) =>
    planText.includes(` ${word.toLowerCase()} `) ? word.toLowerCase() : word,
  );
  const terms = distinctTerms(unemphasised);
  return toPhrase(
    terms.map((term) => (fileStems.includes(term.stem) ? { ...term, weight: WEIGHT.full, isName: true } : term)),
  );
}

function toPhrase(terms: readonly Term[]): Phrase {
  return {
    stems: terms.map(({ stem }) => stem).join(" "),
    names: terms.flatMap(({ stem, isName }) => (isName ? stem : [])).join(" "),
    weight: terms.reduce((sum, { weight }) => sum + weight, 0),
  };
}

function joinPhrases(phrases: readonly Phrase[]): Phrase {
  return {
    stems: phrases.map(({ stems }) => stems).join(" "),
    names: phrases.map(({ names }) => names).join(" "),
    weight: phrases.reduce((sum, { weight }) => sum + weight, 0),
  };
}

/**
 * A score, up to `TOP_SCORE`, for each item that bears on `text`. `isSearch` is for words that were typed to find
 * something, as in `bf why retry budget`: then it is enough that an item has most of them, however common they are.
 */
export function scoreByWords<Item extends { phrases: Phrase[]; isDetail: boolean }>(
  text: string,
  plans: readonly Searchable<Item>[],
  { isSearch = false } = {},
): Map<Item, number> {
  const question = new Question(text, plans.length);
  const records = plans.flatMap((plan) => {
    const topic = question.sharedStems([plan.topic.heading, plan.topic.subject]);
    return plan.items.map((item) => {
      const own = question.sharedStems(item.phrases);
      return { plan, item, own, topic, stems: own.concat(topic) };
    });
  });
  for (const { plan, stems } of records) question.noteHolder(plan, stems);

  const matches = records.filter(({ plan: { topic }, item, own, stems }) => {
    if (item.isDetail) return own.length > 0 && isSearch && question.isMostlyIn(stems);
    if (stems.length === 0) return false;
    if (isSearch && question.isMostlyIn(stems)) return true;
    if (!stems.some((stem) => question.isRare(stem))) return false;
    const isOnSubject = topic.subject.stems.split(" ").some((stem) => question.isRare(stem));
    const phrases = [topic.heading, joinPhrases(item.phrases), ...item.phrases];
    return isOnSubject || phrases.some((phrase) => question.bearsOn(phrase));
  });
  return rank(question, matches);
}

/** `own` are the question's words that an item has, and `topic` those in its plan's heading or subject. */
function rank<Item>(question: Question, matches: { item: Item; own: string[]; topic: string[] }[]): Map<Item, number> {
  // Only the shared words are indexed, so a field's length says nothing, and BM25's `b` is 0 to ignore it.
  const index = new MiniSearch({ fields: ["own", "topic"], tokenize: (stems) => stems.split(" ") });
  // Thousands of items may have just the same of those words. They score alike, so only the first is indexed.
  const alike = new Map<string, Item[]>();
  for (const { item, own, topic } of matches) {
    const id = `${own.sort()} in ${topic.sort()}`;
    if (!alike.has(id)) {
      alike.set(id, []);
      index.add({ id, own: own.join(" "), topic: topic.join(" ") });
    }
    alike.get(id)?.push(item);
  }
  const ranked = index.search(question.terms.map(({ stem }) => stem).join(" "), {
    boost: { own: 2 },
    boostTerm: (stem) => question.weigh([stem]),
    bm25: { k: 1.2, b: 0, d: 0.5 },
  });
  const best = ranked[0]?.score ?? 1;
  return new Map(
    ranked.flatMap(({ id, score }) => (alike.get(id) ?? []).map((item) => [item, (TOP_SCORE * score) / best])),
  );
}

/** The terms of what was asked, and how rare each is among the plans. */
class Question {
  readonly terms: Term[];
  readonly #forms: RegExp;
  readonly #planCount: number;
  readonly #termsByStem = new Map<string, Term | undefined>();
  readonly #holders = new Map<string, Set<unknown>>();
  #weight: number | undefined;

  constructor(text: string, planCount: number) {
    this.terms = distinctTerms(text);
    this.#forms = formsPattern(this.terms);
    this.#planCount = planCount;
  }

  /** The question's form of the word with this stem, if it has that word. */
  termFor(stem: string): Term | undefined {
    if (!this.#termsByStem.has(stem)) {
      const term = this.terms.find((asked) => isSameWord(asked.stem, stem));
      this.#termsByStem.set(stem, term);
    }
    return this.#termsByStem.get(stem);
  }

  /** The words that the phrases share with the question, in the question's form: `export` for their `exporting`. */
  sharedStems(phrases: readonly Phrase[]): string[] {
    const text = phrases.map(({ stems }) => stems).join(" ");
    const found = text.match(this.#forms) ?? [];
    return found.map((stem) => this.termFor(stem)?.stem).filter((stem) => stem !== undefined);
  }

  /** Notes that `plan` has these `sharedStems`. Every plan must be noted before any of the methods below is called. */
  noteHolder(plan: unknown, stems: readonly string[]): void {
    for (const stem of stems) this.#holders.set(stem, (this.#holders.get(stem) ?? new Set()).add(plan));
  }

  /** Whether the question has this word, and few plans do. */
  isRare(stem: string): boolean {
    const term = this.termFor(stem);
    return term !== undefined && this.#rarity(term) >= RARE;
  }

  /** The sum of these words' weights, each counted for less the more plans have it. */
  weigh(stems: readonly string[]): number {
    return this.#sharedTerms(stems).reduce((sum, term) => sum + term.weight * this.#rarity(term), 0);
  }

  isMostlyIn(stems: readonly string[]): boolean {
    return this.weigh(stems) / this.#ownWeight() >= MOST_OF;
  }

  /** Whether the phrase shares more with the question than chance would give. There are three ways. */
  bearsOn(phrase: Phrase): boolean {
    const shared = this.#sharedTerms(phrase.stems.split(" "));
    const names = this.#sharedTerms(phrase.names.split(" "));
    // A word weighs what the phrase makes of it: the question's `NOT` is no name where the phrase has a plain `not`.
    const weightThere = (term: Term) => (names.includes(term) ? WEIGHT.full : term.plainWeight);
    const rare = shared.filter((term) => this.#rarity(term) >= RARE && term.weight >= WEIGHT.short);

    // 1. They share a rare name, such as Redis.
    const isName = (term: Term) => term.isName || names.includes(term);
    if (rare.some((term) => isName(term) && Math.min(term.weight, weightThere(term)) >= WEIGHT.medium)) return true;
    // 2. The question repeats most of the phrase, as "Would polling do?" repeats the rejected option "Polling".
    const repeated = rare.reduce((sum, term) => sum + weightThere(term), 0);
    if (repeated >= WEIGHT.medium && repeated / phrase.weight >= MOST_OF) return true;
    // 3. They share several rare words, and those are a fair part of both. With more plans to tell the common words by,
    // or with three shared words, a smaller part will do.
    const common = shared.reduce((sum, term) => sum + Math.min(term.weight, weightThere(term)) * this.#rarity(term), 0);
    const needed = (0.25 + 0.25 / Math.sqrt(this.#planCount)) * (rare.length > 2 ? 0.8 : 1);
    return rare.length > 1 && common / Math.sqrt(this.#ownWeight() * phrase.weight) >= needed;
  }

  #sharedTerms(stems: readonly string[]): Term[] {
    return [...new Set(stems.map((stem) => this.termFor(stem)))].filter((term) => term !== undefined);
  }

  /** 1 for a word that at most one plan has, and near 0 for one that they all have. */
  #rarity(term: Term): number {
    const total = this.#planCount + UNSEEN_PLANS + 1;
    return Math.log(total / (this.#holders.get(term.stem)?.size ?? 1)) / Math.log(total);
  }

  #ownWeight(): number {
    this.#weight ??= this.weigh(this.terms.map(({ stem }) => stem));
    return this.#weight;
  }
}
