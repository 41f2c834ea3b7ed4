// Turns the untidy object that a model wrote into a footer.
import JSON5 from "json5";
import { type Decision, type RaisedFinding, type Response, SEAT_NAME } from "./entry.ts";

export interface Footer {
  status: "continuing" | "converged" | "blocked";
  next?: string;
  writer?: string;
  summary?: string;
  decisions?: Decision[];
  questions?: string[];
  findings?: RaisedFinding[];
  responses?: Response[];
  accept?: string[];
}

/** A footer, with what its keys say about whether it was meant as one. */
export interface Candidate {
  footer: Footer;
  /** It has a footer's key besides `status`. */
  rich: boolean;
  /** It has a key that no footer has. */
  foreign: boolean;
}

type Fields = Map<string, unknown>;

const KEYS = ["next", "writer", "summary", "decisions", "questions", "findings", "responses", "accept"];
const NOTHING = /^(?:none|null|nil|n\/a|nobody|no (?:new )?(?:findings|questions|issues)|-|0|)\.?$/i;
const STATUSES = [
  ["continuing", /^continu(?:e|ing)$/],
  ["converged", /^converged?$/],
  ["blocked", /^blocked$/],
] as const;
const BLOCKER = /^(?:block(?:er|ers|ing|ed)?|critical|fatal|showstopper|severe|must[ -]?fix|p0)\b/i;
const MINOR = /^(?:minor|low|nit(?:pick)?s?|trivial|info|suggestion|optional|cosmetic|style|p3)$/i;
const SEVERITY_PREFIX = /^[[(*]*(blocker|critical|major|minor|nit)(?:[\])*:]+| [-–—])\s+/i;

function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function fieldsOf(value: unknown): Fields {
  const entries = isObject(value) ? Object.entries(value) : [];
  return new Map(entries.map(([key, item]) => [key.trim().toLowerCase(), item]));
}

/** Any value as words, so that nothing is lost by having the wrong shape. */
function wordsOf(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value !== "object") return String(value).trim();
  return Object.values(value).map(wordsOf).filter(Boolean).join("; ");
}

/** Removes and returns the first of these fields that says something. */
function take(fields: Fields, ...keys: string[]): string | undefined {
  const key = keys.find((name) => wordsOf(fields.get(name)) !== "");
  if (key === undefined) return undefined;
  const words = wordsOf(fields.get(key));
  fields.delete(key);
  return words;
}

function itemsOf(value: unknown): unknown[] {
  return [value].flat(2).filter((item) => !NOTHING.test(wordsOf(item)));
}

function withoutEmpty<T extends object>(object: T): T {
  const said = Object.entries(object).filter(([, value]) => value !== undefined && value.length > 0);
  return Object.fromEntries(said) as T;
}

function seatOf(value: unknown): string | undefined {
  const name = wordsOf(value).replace(/^@/, "").toLowerCase();
  return SEAT_NAME.test(name) && !NOTHING.test(name) ? name : undefined;
}

/** Only the labels that the text opens with: in `F1, but not F2`, F2 is not accepted. */
function labelsOf(text: string): string[] {
  const labels = text.matchAll(/(?:[\s,;&]|and\b)*(?:finding )?#?(?:f[- ]?)?(\d{1,9})\b/giy);
  return [...labels].map(([, number]) => `F${Number(number)}`);
}

function decisionOf(item: unknown): Decision {
  const fields = fieldsOf(item);
  const why = take(fields, "why", "reason", "rationale");
  const rejected = itemsOf(fields.get("rejected") ?? fields.get("alternatives")).map(wordsOf);
  return withoutEmpty({ choice: take(fields, "choice", "decision", "title") ?? wordsOf(item), why, rejected });
}

function severityOf(word = ""): RaisedFinding["severity"] {
  return BLOCKER.test(word) ? "blocker" : MINOR.test(word) ? "minor" : "major";
}

function findingOf(item: unknown, group?: string): RaisedFinding {
  const fields = isObject(item) ? fieldsOf(item) : new Map([["title", item]]);
  const flag = ["blocker", "blocking"].find((key) => fields.get(key) === "true");
  const stated = take(fields, "severity", "level", "priority") ?? flag ?? group;
  if (flag) fields.delete(flag);
  fields.delete("id");
  const named = take(fields, "title", "summary", "issue", "finding", "problem", "message", "description", "detail");
  const title = named ?? take(fields, ...[...fields.keys()].slice(0, 20)) ?? "Untitled finding";
  const prefix = stated === undefined ? SEVERITY_PREFIX.exec(title) : null;
  const detail = [take(fields, "detail", "details", "description"), ...fields.values()].map(wordsOf).filter(Boolean);
  return withoutEmpty({
    severity: severityOf(stated ?? prefix?.[1]),
    title: title.slice(prefix?.[0].length),
    detail: detail.join("\n"),
  });
}

/** A list of findings, one finding, or findings grouped under their severities or labels. */
function findingsOf(value: unknown): RaisedFinding[] {
  return itemsOf(value).flatMap((item) => {
    const groups = [...fieldsOf(item)];
    const isGroup = (key: string) => BLOCKER.test(key) || MINOR.test(key) || /^(?:major|high|medium|f\d+)$/.test(key);
    if (groups.length === 0 || !groups.every(([key]) => isGroup(key))) return [findingOf(item)];
    return groups.flatMap(([key, group]) =>
      itemsOf(group).map((member) => findingOf(member, /^f\d/.test(key) ? undefined : key)),
    );
  });
}

/** An action that is not understood claims the least: it neither says that the plan changed nor contests the point. */
function actionOf(word: string): Response["action"] {
  if (/^(?:fix(?:ed)?|addressed|resolved|done|applied)\b/i.test(word)) return "fixed";
  return /^(?:disput|reject|disagree|declin|won'?t[ _-]?fix)/i.test(word) ? "disputed" : "acknowledged";
}

function responsesOf(item: unknown): Response[] {
  if (!isObject(item)) {
    const [, label = "", word = "", why] = /^(\w+)\W+([\w']+)[\s:,.;–—-]*(.*)/s.exec(wordsOf(item)) ?? [];
    return labelsOf(label).map((finding) => withoutEmpty({ finding, action: actionOf(word), why }));
  }
  const fields = fieldsOf(item);
  const label = take(fields, "finding", "id", "label", "findings");
  if (label === undefined) {
    return [...fields]
      .filter(([key]) => /^f\d+$/.test(key))
      .flatMap(([finding, answer]) =>
        responsesOf(isObject(answer) ? { ...answer, finding } : `${finding} ${wordsOf(answer)}`),
      );
  }
  const action = actionOf(take(fields, "action", "status", "response") ?? "");
  const why = take(fields, "why", "reason", "detail", "note");
  return labelsOf(label).map((finding) => withoutEmpty({ finding, action, why }));
}

function parse(json: string): unknown {
  try {
    return JSON5.parse(json);
  } catch {
    return undefined;
  }
}

/** Undefined unless `json` is an object with one of the three statuses. */
export function candidateOf(json: string): Candidate | undefined {
  if (!/status\s*":/i.test(json)) return undefined;
  const outer = fieldsOf(parse(json));
  const fields = outer.size === 1 && outer.has("footer") ? fieldsOf(outer.get("footer")) : outer;
  const word = wordsOf(fields.get("status")).toLowerCase().replace(/\.$/, "");
  const status = STATUSES.find(([, pattern]) => pattern.test(word))?.[0];
  if (status === undefined) return undefined;
  const list = (...keys: string[]) => keys.flatMap((key) => itemsOf(fields.get(key)));
  const footer = withoutEmpty({
    status,
    next: seatOf(fields.get("next")),
    writer: seatOf(fields.get("writer")),
    summary: wordsOf(fields.get("summary")),
    decisions: list("decisions", "decision").map(decisionOf),
    questions: list("questions", "question").map(wordsOf),
    findings: [
      ...findingsOf(list("findings", "finding", "issues")),
      ...list("blockers").map((item) => findingOf(item, "blocker")),
    ],
    responses: list("responses", "response").flatMap(responsesOf),
    accept: [...new Set(list("accept", "accepted").map(wordsOf).flatMap(labelsOf))],
  });
  return {
    footer,
    rich: KEYS.some((key) => fields.has(key)),
    foreign: [...fields.keys()].some((key) => key !== "status" && !KEYS.includes(key)),
  };
}
