// Reads a footer's keys by the contract that council/turn/task-text.ts states. What does not fit is never guessed at or
// dropped: it becomes a fault, which keeps the words and says what is wrong with them.

import * as v from "valibot";
import { bareName } from "../base/text.ts";
import type { Decision, Judgement, RaisedFinding, Response } from "./entry.ts";
import { LABEL_NUMBER } from "./labels.ts";
import { SEAT_NAME, STATUSES, VERDICTS } from "./schema.ts";

export interface Footer {
  status: (typeof STATUSES)[number];
  next?: string;
  writer?: string;
  summary?: string;
  /** Here `replaces` holds labels. */
  decisions?: Decision[];
  questions?: { question: string; recommended?: string }[];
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
  /** An item of "findings" with no valid severity, as the major finding that it counts as unless the seat rates it. */
  finding?: RaisedFinding;
  /** Too small to ask the seat about, unless the footer is a sign-off. An unknown key with a plain value is one. */
  slight?: boolean;
  /** The footer is not whole, so its last item may not be either. */
  damaged?: boolean;
}

/** Any value as words, so that nothing is lost by having the wrong shape. */
function asWords(value: unknown = ""): string {
  return typeof value === "object" ? Object.values(Object(value)).map(asWords).join("; ") : String(value);
}

const words = v.pipe(v.nonOptional(v.unknown()), v.transform(asWords));
const someWords = v.optional(
  v.pipe(
    v.unknown(),
    v.transform((value) => [value].flat().map(asWords)),
  ),
);
const label = (letter: string) =>
  v.pipe(v.string(), v.toUpperCase(), v.regex(new RegExp(`^${letter}${LABEL_NUMBER}$`)));
const oneOf = (values: readonly string[]) => v.pipe(v.string(), v.toLowerCase(), v.picklist(values));

/** An object with these `fields`. The words of any other field are added to `rest`. A bare string is the first field. */
function item(fields: v.ObjectEntries, rest: string) {
  const [first = ""] = Object.keys(fields);
  return v.pipe(
    v.unknown(),
    v.transform((value) => (typeof value === "string" ? { [first]: value } : value)),
    v.looseObject(fields),
    v.transform((read) => {
      const more = Object.keys(read).filter((key) => !Object.hasOwn(fields, key) && key !== rest && key !== "id");
      const text = [rest, ...more].map((key) => asWords(read[key])).filter(Boolean);
      const known = Object.entries(read).filter(([key]) => Object.hasOwn(fields, key));
      return { ...Object.fromEntries(known), ...(text.length > 0 && { [rest]: text.join("\n") }) };
    }),
  );
}

/** The footer's lists, each with the form of one item. */
const LISTS: Record<string, v.GenericSchema> = {
  decisions: item({ choice: words, rejected: someWords, replaces: someWords }, "why"),
  questions: item({ question: words, recommended: v.optional(words) }, "question"),
  answered: label("Q"),
  findings: item({ title: words, severity: oneOf(["blocker", "major", "minor"]) }, "detail"),
  responses: item({ finding: label("F"), action: oneOf(["fixed", "disputed", "acknowledged", "no-reply"]) }, "why"),
  accept: label("F"),
  tasks: item({ task: words, verdict: oneOf(VERDICTS), at: v.optional(words) }, "why"),
  unasked: words,
};
const LIST_KEYS = Object.keys(LISTS);
export const FOOTER_KEYS = ["status", "next", "writer", "summary", ...LIST_KEYS];

/** `fields` has its keys in lower case, and no empty values. There is no footer without one of the three statuses. */
export function readFields(fields: Record<string, unknown>): { footer?: Footer; faults: Fault[] } {
  const status = STATUSES.find((each) => each === asWords(fields.status).toLowerCase());
  const read: Record<string, unknown> = {};
  const faults: Fault[] = [];
  for (const [key, value] of Object.entries(fields)) {
    const quoted = (said: unknown) => `${key}: ${typeof said === "string" ? said : JSON.stringify(said)}`;
    const form = LIST_KEYS.includes(key) && LISTS[key];
    if (key === "summary") read.summary = asWords(value);
    else if (key === "next" || key === "writer") read[key] = SEAT_NAME.exec(bareName(asWords(value)))?.[0];
    else if (!form && key !== "status") {
      const slight = typeof value !== "object";
      faults.push({
        problem: `"${key}" is not a key of the footer`,
        words: [value].flat().map(quoted).join("\n\n"),
        slight,
      });
    }
    if (!form) continue;
    const items: unknown[] = [];
    for (const each of [value].flat()) {
      const { success, output } = v.safeParse(form, each);
      // `"questions": "none"` is no list, and only the seat can say whether it is a question. `"accept": "F1"` is plain.
      const isBare = typeof value === "string" && key !== "accept" && key !== "answered";
      if (success && !isBare) items.push(output);
      else faults.push({ ...unfit(key, each), words: quoted(each) });
    }
    if (items.length > 0) read[key] = items;
  }
  const said = Object.entries(read).filter(([, value]) => value !== undefined);
  return { footer: status && { status, ...Object.fromEntries(said) }, faults };
}

function unfit(key: string, said: unknown): Fault {
  if (key !== "findings") return { problem: `an item of "${key}" is not in the form that was asked for` };
  const { title = said, ...rest } = typeof said === "object" ? Object(said) : {};
  const detail = title === said ? "" : asWords(rest);
  return {
    problem: '"findings" holds something that is not marked blocker, major or minor, or has no "title"',
    finding: { severity: "major", title: asWords(title), ...(detail && { detail }) },
  };
}
