// Splits text in any language into terms to compare. There is no dictionary: a term weighs more if it is long or is
// written as a name, since every language keeps its commonest words short and sets its names apart.

import { escapeRegExp } from "../base/text.ts";

export interface Term {
  /** Lower case, without accents or a plural ending: `retr` for both `Retry` and `retries`. */
  stem: string;
  /** One of `WEIGHT`. */
  weight: number;
  /** What it would weigh if it were not a name. */
  plainWeight: number;
  /** Written as a name or as code is: `Redis` within a sentence, `CSV`, `maxRetries`, `s3`. */
  isName: boolean;
}

/** By length: `not` is slight, `load` is short, `table` is medium, and `export` or any name is full. */
export const WEIGHT = { slight: 0.25, short: 0.5, medium: 0.75, full: 1 };
const WEIGHT_BY_LETTERS = [0, 0, 0, WEIGHT.slight, WEIGHT.short, WEIGHT.medium];

/** Two stems are one word if they share this many letters, and one is the other with a short ending. */
const SHORTEST_STEM = 4;
const LONGEST_ENDING = 3;
const LONGEST_WORD = 40;
/** English has function words that are long. Among one or two plans they would pass for rare, so they weigh little. */
const LONG_FUNCTION_WORDS = new Set(
  (
    "about after again against already always another anything because before being between cannot could every " +
    "everything might never nothing other rather should since something still their there these those through " +
    "under until using where whether which while within without would"
  ).split(" "),
);

const WORD = /[\p{L}\p{N}][\p{L}\p{M}\p{N}_]*/gu;
/** Scripts that put no spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
/** `maxRetries`, `max_retries`, `s3` or `2fa`. */
const CODE_LIKE = /.\p{Lu}|\p{L}[\p{N}_]|\p{N}\p{L}/u;
/** What comes before a word that does not start a sentence. */
const MID_SENTENCE = /[\p{L}\p{N},] \(?$/u;

let segmenter: Intl.Segmenter | undefined;

/** Each word in order, repeats included. A name such as `retryBudget` is followed by its parts. */
export function allTerms(text: string): Term[] {
  const terms: Term[] = [];
  // False for a text in Title Case or ALL CAPITALS, where a capital letter does not mark a name.
  const capitalsMarkNames =
    /(?:^|\s)\p{Ll}{4}/u.test(text) ||
    (text !== text.toUpperCase() && (text.match(/\s\p{Lu}\p{Ll}/gu) ?? []).length < 2);
  for (const { 0: run, index } of text.matchAll(WORD)) {
    const before = text.slice(Math.max(0, index - 3), index);
    const isCode = before.endsWith("`") && text[index + run.length] === "`";
    // Most words are like `export`, and none of the rules below applies to them.
    if (/^[a-z]+$/.test(run) && run.length <= LONGEST_WORD) {
      terms.push(toTerm(run, isCode));
      continue;
    }
    for (const word of UNSPACED.test(run) ? splitUnspaced(run) : [run]) {
      // Numbers and labels such as `T3` mean something else in every plan.
      if (word.length > LONGEST_WORD || /^(?:\p{N}+|[A-Z]\d+)$/u.test(word)) continue;
      const isProper = /^\p{Lu}\p{Ll}./u.test(word) && (word !== run || MID_SENTENCE.test(before));
      // `CSV` and `JSON` are names. A longer word in capitals, such as `NEVER`, is more often emphasis.
      const standsOut = /^\p{Lu}+$/u.test(word) ? capitalsMarkNames && /^.{3,4}$/u.test(word) : CODE_LIKE.test(word);
      terms.push(toTerm(word, isCode || standsOut || (isProper && capitalsMarkNames)));
      const parts = standsOut ? word.split(/_|(?<=\p{Ll})(?=\p{Lu})/u) : [];
      if (parts.length > 1) terms.push(...parts.map((part) => toTerm(part, false)));
    }
  }
  return terms.filter(({ weight }) => weight > 0);
}

/** Each word once. A short word that the text writes both ways, as with `NOT` and `not`, is not a name. */
export function distinctTerms(text: string): Term[] {
  const terms = new Map<string, Term>();
  for (const term of allTerms(text)) {
    const known = terms.get(term.stem);
    const replacesKnown = term.isName ? known && known.weight >= WEIGHT.medium : term.weight < WEIGHT.medium;
    if (!known || replacesKnown) terms.set(term.stem, term);
  }
  return [...terms.values()];
}

/** True for the stems `export` and `exporting`. */
export function isSameWord(one: string, other: string): boolean {
  const short = one.length <= other.length ? one : other;
  const long = short === one ? other : one;
  if (short.length < SHORTEST_STEM) return short === long;
  return long.length - short.length <= LONGEST_ENDING && long.startsWith(short);
}

/** Finds, among stems with spaces between them, each that `isSameWord` may take for one of `terms`. */
export function formsPattern(terms: readonly Term[]): RegExp {
  const forms = terms.flatMap(({ stem }) => {
    const shorter = Array.from({ length: LONGEST_ENDING }, (_, cut) => stem.slice(0, -1 - cut));
    const longer = `${escapeRegExp(stem)}\\S{0,${LONGEST_ENDING}}`;
    return [longer, ...shorter.filter(({ length }) => length >= SHORTEST_STEM).map(escapeRegExp)];
  });
  return new RegExp(`(?<!\\S)(?:${forms.join("|")})(?!\\S)`, "g");
}

function splitUnspaced(run: string): string[] {
  segmenter ??= new Intl.Segmenter("und", { granularity: "word" });
  return [...segmenter.segment(run)].map(({ segment }) => segment);
}

function toTerm(word: string, isName: boolean): Term {
  const { stem, plainWeight, letters } = measured.get(word) ?? measure(word);
  return { stem, weight: isName && letters > 1 ? WEIGHT.full : plainWeight, plainWeight, isName };
}

/** Each word that has been met. Plans use the same few thousand over and over. */
const measured = new Map<string, { stem: string; plainWeight: number; letters: number }>();

function measure(word: string) {
  // NFKD splits accents off, and splits a Korean syllable into the letters by which it is weighed.
  const plain = word
    .toLowerCase()
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]|\s/g, "");
  // A Chinese character says as much as two or three letters.
  const letters = plain.length + 1.5 * (plain.match(/\p{sc=Han}/gu)?.length ?? 0);
  // Drops a plural s, then the final vowels, which inflection changes: retry, retries; таблица, таблицы.
  const stem = plain.replace(/(?<=..[^s])s$/u, "").replace(/(?<=.{4})[aeiouyаеиоуыэюяьαεηιοω]+$/u, "");
  const byLength = WEIGHT_BY_LETTERS[Math.floor(letters)] ?? WEIGHT.full;
  const plainWeight = LONG_FUNCTION_WORDS.has(plain) ? WEIGHT.slight : byLength;
  const result = { stem, plainWeight, letters };
  measured.set(word, result);
  return result;
}
