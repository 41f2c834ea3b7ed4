// Turns the object that a model wrote into a footer. What does not fit the contract is never guessed at or dropped:
// it becomes a fault, which keeps the words and says what is wrong with them.

import { bareName } from "../base/text.ts";
import type { Decision, Judgement, RaisedFinding, Response } from "./entry.ts";
import {
  asWords,
  entriesOf,
  type Fields,
  isObject,
  itemsOf,
  LABEL,
  NOTHING,
  oneOf,
  plain,
  take,
} from "./footer-values.ts";
import { SEAT_NAME } from "./schema.ts";

export interface Footer {
  status: "continuing" | "converged" | "blocked";
  next?: string;
  writer?: string;
  summary?: string;
  /** Here `replaces` holds labels. */
  decisions?: Decision[];
  questions?: string[];
  recommended?: { question: string; answer: string }[];
  answered?: string[];
  findings?: RaisedFinding[];
  responses?: Response[];
  accept?: string[];
  tasks?: Judgement[];
  unasked?: string[];
}

export interface Fault {
  /** For the seat, as a clause: `"notes" is not a key of the footer`. */
  problem: string;
  /** What would be lost if the entry's body did not keep it. */
  words?: string;
  /** The finding that this counts as, if the seat is asked and says it again. */
  finding?: RaisedFinding;
  /** It can matter only to a sign-off. */
  slight?: boolean;
  /** The footer is not whole, so its last item may not be either. */
  damaged?: boolean;
}

/** The footer's lists, each with the reader of one item. A reader returns nothing for an item that it cannot read. */
const LISTS = {
  decisions: (item: unknown) => [decisionOf(item)],
  questions: (item: unknown) => [questionOf(item)],
  answered: (item: unknown) => labelsOf(item, "Q"),
  findings: findingsOf,
  responses: responsesOf,
  accept: (item: unknown) => labelsOf(item),
  tasks: judgementsOf,
  unasked: (item: unknown) => [asWords(item)],
};
const ALIASES = new Map(
  Object.entries({
    decision: "decisions",
    question: "questions",
    finding: "findings",
    issues: "findings",
    response: "responses",
    accepted: "accept",
  }),
);
export const FOOTER_KEYS = ["status", "next", "writer", "summary", ...Object.keys(LISTS)];

// The values that the contract names, and their synonyms. Any other value is a fault, so a gap here costs one question.
const STATUSES = { continuing: /^continu(e|ing)$/, converged: /^converged?$/, blocked: /^blocked$/ };
const SEVERITIES = {
  blocker: /^(block(ers?|ing|ed)?|critical|fatal|showstopper|severe|must ?fix|p0)\b/,
  major: /^(major|high|medium|p1|p2)$/,
  minor:
    /^((minor|low|nit(pick)?s?|trivial|info(rmational)?|suggestions?|optional|advisory|note|nice to have|cosmetic|style|p3|no[nt] ?(a )?block(ing|er)) ?)+$/,
};
const ACTIONS = {
  fixed: /^(fix(ed)?|addressed|resolved|done|applied)$/,
  disputed: /^(disputed?|reject(ed)?|disagreed?|declined?|won ?t ?fix)$/,
  acknowledged: /^(acknowledged?|ack|noted|deferred)$/,
};
const VERDICTS = {
  done: /^done$/,
  partly: /^(partly|partial(ly)?)( done)?$/,
  missing: /^(missing|not (done|started))$/,
  different: /^different(ly)?$/,
};
function withoutEmpty<T extends object>(object: T): T {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined && value.length > 0)) as T;
}

function seatOf(value: unknown): string | undefined {
  const name = bareName(asWords(value));
  return SEAT_NAME.test(name) && !NOTHING.test(name) ? name : undefined;
}

/** Only from an item that is nothing but labels: `F1, but not F2` names none. */
function labelsOf(item: unknown, letter: "F" | "Q" = "F"): string[] {
  const words = isObject(item) ? "" : plain(item);
  const filler = letter === "F" ? /\b(and|finding|f|f?\d{1,9})\b/g : /\b(and|question|q|q?\d{1,9})\b/g;
  if (words.replace(filler, "").trim() !== "") return [];
  return (words.match(/\d+/g) ?? []).map((number) => `${letter}${Number(number)}`);
}

function decisionOf(item: unknown): Decision {
  const fields = new Map(entriesOf(item));
  const why = take(fields, "why", "reason", "rationale");
  const rejected = itemsOf(fields.get("rejected") ?? fields.get("alternatives")).map(asWords);
  const replaces = itemsOf(fields.get("replaces") ?? fields.get("supersedes")).flatMap(replacedIn);
  const choice = take(fields, "choice", "decision", "title") ?? asWords(item);
  return withoutEmpty({ choice, why, rejected, replaces });
}

/** `D1`, `d1 and D2`, `1`, or `D1 (the old choice)`. Other words are kept whole, and so name nothing. */
function replacedIn(item: unknown): string[] {
  const words = plain(asWords(item).replace(/\s*\(.*\)$/s, ""))
    .split(" ")
    .filter((word) => word !== "and");
  if (!words.every((word) => /^[a-z]?\d{1,9}$/.test(word))) return [asWords(item)];
  return words.map((word) => word.toUpperCase().replace(/^\d/, "D$&"));
}

/** Its words, or `{"question": …, "recommended": …}`. */
function questionOf(item: unknown): { question: string; answer?: string } {
  const fields = new Map(entriesOf(item));
  const answer = take(fields, "recommended", "recommend", "recommendation", "recommended_answer", "default");
  const question = answer && asWords([...fields.values()]);
  return question ? { question, answer } : { question: asWords(item) };
}

/** One finding, or findings grouped under their severities or labels. An unknown severity is left out. */
function findingsOf(item: unknown, group?: string): (Omit<RaisedFinding, "severity"> & Partial<RaisedFinding>)[] {
  const fields = new Map(isObject(item) ? entriesOf(item) : [["title", item]]);
  const isGroup = ([key, value]: [string, unknown]) => value !== true && (oneOf(SEVERITIES, key) || LABEL.test(key));
  if ([...fields].every(isGroup)) {
    return [...fields].flatMap(([key, members]) => itemsOf(members).flatMap((member) => findingsOf(member, key)));
  }
  const flag = take(fields, ...["blocker", "blocking"].filter((key) => fields.get(key) === true)) && "blocker";
  const stated =
    take(fields, "severity", "level", "priority") ?? (fields.get("blocking") === false ? "minor" : undefined);
  fields.delete("id");
  const title =
    take(fields, "title", "summary", "issue", "finding", "problem", "description", ...fields.keys()) ??
    "Untitled finding";
  const [prefix = "", word] = (!stated && /^[[(*]*([\w-]+)(?:[\])*:]+| [-–—])\s+/.exec(title)) || [];
  const inTitle = oneOf(SEVERITIES, word);
  const detail = [take(fields, "detail", "details"), ...fields.values()].map(asWords).filter(Boolean).join("\n");
  const severity = oneOf(SEVERITIES, flag ?? stated ?? group) ?? inTitle;
  return [withoutEmpty({ severity, title: inTitle ? title.slice(prefix.length) : title, detail })];
}

/** Items that stand under their labels as keys: all of them, or none if one cannot be read. */
function keyed<T>(fields: Fields, read: (label: string, said: unknown) => T[]): T[] {
  const each = [...fields].map(([label, said]) => read(label, said));
  return each.every((items) => items.length > 0) ? each.flat() : [];
}

/** `{"finding": "F1", "action": …}`, `{"F1": …}`, or `"F1: fixed, because…"`. */
function responsesOf(item: unknown): Response[] {
  const text = /^(\w+)\W+([\w' ]+)(?:[:,.;–—-]+\s*(.*))?$/s.exec(isObject(item) ? "" : asWords(item));
  const fields = new Map(entriesOf(text ? { finding: text[1], action: text[2], why: text[3] } : item));
  const label = take(fields, "finding", "id", "label", "findings");
  if (label === undefined) {
    return keyed(fields, (finding, said) =>
      responsesOf(isObject(said) ? { ...said, finding } : `${finding} ${asWords(said)}`),
    );
  }
  const action = oneOf(ACTIONS, take(fields, "action", "status", "response"));
  const why = asWords([...fields.values()]);
  return action ? labelsOf(label.replaceAll(";", ",")).map((finding) => withoutEmpty({ finding, action, why })) : [];
}

/** `{"task": "T1", "verdict": …}`, or `{"T1": …}`. */
function judgementsOf(item: unknown): Judgement[] {
  const fields = new Map(entriesOf(item));
  const task = take(fields, "task", "id");
  if (!task)
    return keyed(fields, (task, said) => judgementsOf({ ...(isObject(said) ? said : { verdict: said }), task }));
  const verdict = oneOf(VERDICTS, take(fields, "verdict", "status", "state"));
  const at = take(fields, "at", "where", "location", "path", "evidence");
  return verdict ? [withoutEmpty({ task, verdict, at, why: asWords([...fields.values()]) })] : [];
}

/** There is no footer without one of the three statuses. */
export function readFields(entries: [string, unknown][]): { footer?: Footer; faults: Fault[] } {
  const fields = new Map(entries);
  const status = oneOf(STATUSES, fields.get("status"));
  const lists = Object.fromEntries(Object.keys(LISTS).map((key) => [key, [] as unknown[]]));
  const faults: Fault[] = [];
  for (const [written, value] of entries) {
    const key = written === "blockers" ? "findings" : (ALIASES.get(written) ?? written);
    const read = Object.hasOwn(LISTS, key) ? LISTS[key as keyof typeof LISTS] : undefined;
    for (const item of itemsOf(written === "blockers" ? { blockers: value } : value)) {
      const words = `${written}: ${typeof item === "string" ? item : JSON.stringify(item)}`;
      const items = read?.(item) ?? [];
      if (read && items.length === 0)
        faults.push({ problem: `an item of "${written}" is not in the form that was asked for`, words });
      else if (read) lists[key]?.push(...items);
      else if (
        !FOOTER_KEYS.includes(key) &&
        (/block|finding/.test(key) || (item !== true && /\p{L}/u.test(asWords(item))))
      ) {
        faults.push({ problem: `"${written}" is not a key of the footer`, words, slight: typeof value === "string" });
      }
    }
  }
  // An unknown severity counts as major. Beside `converged` that contradicts the status, so the seat is asked first.
  const findings = ((lists.findings ?? []) as ReturnType<typeof findingsOf>).flatMap((raised) => {
    const finding = { severity: "major" as const, ...raised };
    if (raised.severity || status !== "converged") return [finding];
    const problem = 'it says "converged", but "findings" holds something that is not marked blocker, major or minor';
    faults.push({ problem, words: `findings: ${asWords(raised)}`, finding });
    return [];
  });
  const [next, writer] = [seatOf(fields.get("next")), seatOf(fields.get("writer"))];
  const summary = asWords(fields.get("summary"));
  const asked = (lists.questions ?? []) as ReturnType<typeof questionOf>[];
  const questions = asked.map(({ question }) => question);
  const recommended = asked.flatMap(({ question, answer }) => (answer ? { question, answer } : []));
  const read = { next, writer, summary, ...lists, findings, questions, recommended };
  return { footer: status && withoutEmpty({ status, ...read }), faults };
}
