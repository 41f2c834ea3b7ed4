// Text as terms to compare. A word counts by its length and by how it is written, since every language keeps its
// commonest words short and sets its names apart.

import { escapeRegExp } from "../base/text.ts";

export interface Term {
  stem: string;
  /** From 0 to 1. */
  weight: number;
  /** Written as a name or as code is: `Redis` within a sentence, `CSV`, `maxRetries`, `s3`. */
  isName: boolean;
}

/** Two stems are one word if they share this many letters, and one is the other with a short ending. */
const SHORTEST_STEM = 4;
const LONGEST_ENDING = 3;
/** By the number of letters. A longer word weighs 1. */
const WEIGHTS = [0, 0, 0, 0.25, 0.5, 0.75];
const LONGEST_WORD = 40;
/** English has function words that are long. Among one or two plans they would pass for rare, so they weigh little. */
const LONG_BUT_EMPTY = new Set(
  (
    "about after again against already always another anything because before being between cannot could every " +
    "everything might never nothing other rather should since something still their there these those through " +
    "under until using where whether which while within without would"
  ).split(" "),
);

const WORD = /[\p{L}\p{N}][\p{L}\p{M}\p{N}_]*/gu;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const CODE_LIKE = /.\p{Lu}|\p{L}[\p{N}_]|\p{N}\p{L}/u;
/** What comes before a word that does not start a sentence. */
const MID_SENTENCE = /[\p{L}\p{N},] \(?$/u;

let segmenter: Intl.Segmenter | undefined;

/** Each word in order, repeats included. A name such as `retryBudget` is followed by its parts. */
export function wordsIn(text: string): Term[] {
  const words: Term[] = [];
  // A heading in Title Case, or shouting, marks nothing as a name.
  const hasCase =
    /(?:^|\s)\p{Ll}{4}/u.test(text) ||
    (text !== text.toUpperCase() && (text.match(/\s\p{Lu}\p{Ll}/gu) ?? []).length < 2);
  for (const { 0: run, index } of text.matchAll(WORD)) {
    const before = text.slice(Math.max(0, index - 3), index);
    const isCode = before.endsWith("`") && text[index + run.length] === "`";
    for (const word of UNSPACED.test(run) ? segmentsOf(run) : [run]) {
      if (word.length > LONGEST_WORD || /^(?:\p{N}+|[A-Z]\d+)$/u.test(word)) continue;
      const isProper = /^\p{Lu}\p{Ll}./u.test(word) && (word !== run || MID_SENTENCE.test(before));
      // A longer word in capitals is emphasis more often than an abbreviation.
      const standsOut = /^\p{Lu}+$/u.test(word) ? hasCase && /^.{3,4}$/u.test(word) : CODE_LIKE.test(word);
      words.push(termOf(word, isCode || standsOut || (isProper && hasCase)));
      const parts = standsOut ? word.split(/_|(?<=\p{Ll})(?=\p{Lu})/u) : [];
      if (parts.length > 1) words.push(...parts.map((part) => termOf(part, false)));
    }
  }
  return words.filter(({ weight }) => weight > 0);
}

/** Each word once. One that the text also writes plainly, as with `NOT` and `not`, is no name. */
export function termsIn(text: string): Term[] {
  const terms = new Map<string, Term>();
  for (const word of wordsIn(text)) {
    const known = terms.get(word.stem);
    if (!known || (word.weight < 0.75 && !word.isName)) terms.set(word.stem, word);
    else if (word.isName && known.weight >= 0.75) terms.set(word.stem, word);
  }
  return [...terms.values()];
}

export function isSameWord(one: string, other: string): boolean {
  const [short, long] = one.length <= other.length ? [one, other] : [other, one];
  if (short.length < SHORTEST_STEM) return short === long;
  return long.length - short.length <= LONGEST_ENDING && long.startsWith(short);
}

function segmentsOf(run: string): string[] {
  segmenter ??= new Intl.Segmenter("und", { granularity: "word" });
  return [...segmenter.segment(run)].map(({ segment }) => segment);
}

function termOf(word: string, isName: boolean): Term {
  // Decomposed, a Korean syllable counts as its letters.
  const plain = word
    .toLowerCase()
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]|\s/g, "");
  const letters = plain.length + 1.5 * (plain.match(/\p{sc=Han}/gu)?.length ?? 0);
  // Where inflection changes a word's own last letter, that is a vowel: retry, retries; таблица, таблицы.
  const stem = plain.replace(/(?<=..[^s])s$/u, "").replace(/(?<=.{4})[aeiouyаеиоуыэюяьαεηιοω]+$/u, "");
  if (!isName && LONG_BUT_EMPTY.has(plain)) return { stem, weight: 0.25, isName };
  return { stem, weight: isName && letters > 1 ? 1 : (WEIGHTS[Math.floor(letters)] ?? 1), isName };
}

/** Terms in the form that is cached: each stem, then `!` for a name or else its weight in quarters. */
export function packed(terms: readonly Term[]): string {
  return terms.map(({ stem, weight, isName }) => `${stem}${isName ? "!" : weight * 4}`).join(" ");
}

/** Gives a function that says which of `terms` a vocabulary has. Every ask runs it on every plan. */
export function finderOf(terms: readonly Term[]): (vocabulary: string) => Term[] {
  const starts = new Set(terms.map(({ stem }) => escapeRegExp(stem.slice(0, SHORTEST_STEM))));
  const pattern = new RegExp(` (?:${[...starts].join("|")})[^ ]*`, "g");
  const meanings = new Map<string, Term | undefined>();
  return (vocabulary) => {
    const found = new Set<Term>();
    for (const word of vocabulary.match(pattern) ?? []) {
      if (!meanings.has(word))
        meanings.set(
          word,
          terms.find(({ stem }) => isSameWord(stem, word.slice(1))),
        );
      const term = meanings.get(word);
      if (term) found.add(term);
    }
    return [...found];
  };
}

/** Gives the weight of packed terms, and visits those whose start is among `starts`. No other is made into a string. */
export function scan(text: string, starts: ReadonlySet<number>, visit: (term: Term) => void): number {
  let size = 0;
  for (let at = 0; at < text.length; ) {
    const space = text.indexOf(" ", at);
    const mark = (space < 0 ? text.length : space) - 1;
    const isName = text[mark] === "!";
    const weight = isName ? 1 : (text.charCodeAt(mark) - 48) / 4;
    size += weight;
    if (starts.has(startOf(text, at, mark))) visit({ stem: text.slice(at, mark), weight, isName });
    at = mark + 2;
  }
  return size;
}

/** A hash of a stem's first letters, which two forms of one word share. */
export function startOf(text: string, from = 0, end = text.length): number {
  let hash = 0;
  for (let at = from; at < end && at < from + SHORTEST_STEM; at++)
    hash = (hash * 31 + text.charCodeAt(at)) & 0x3fffffff;
  return hash;
}
