// Reads the comments that revdiff, crit and plannotator export. Words that fit no comment of theirs are never dropped.

import * as v from "valibot";
import { attempt } from "../base/errors.ts";
import { tooLarge } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";

/** A comment as another tool placed it. With only `text`, it is on the whole plan. */
export interface Exported {
  text: string;
  /** The file that the tool had open, which may not be the plan. */
  path?: string;
  line?: number;
  last?: number;
  /** The words that were selected. */
  selected?: string;
  /** What the lines held when the comment was made. They may have moved since. */
  anchor?: string;
}

/** Text in no known format is one comment on the whole plan. */
export function readExport(exported: string): Exported[] {
  const text = withoutScreen(exported);
  const json = attempt<unknown>(() => JSON.parse(text));
  const comments = v.is(PlannotatorResult, json) ? readExport(json.feedback ?? "") : (fromCrit(json) ?? fromText(text));
  return comments.map((comment) => ({ ...comment, text: comment.text.trim() })).filter(({ text }) => text !== "");
}

function fromText(text: string): Exported[] {
  if (Buffer.byteLength(text) > LIMITS.comments) throw tooLarge({ name: "The text", limit: LIMITS.comments });
  return fromRevdiff(text) ?? fromPlannotator(text) ?? [{ text }];
}

/** In a pipe, revdiff 1.12 prints its screen before the comments. These control sequences open and close that. */
const REVDIFF_SCREEN = { start: "\x1b[?25l", end: "\x1b[?1049l\x1b[?25h" };

function withoutScreen(text: string): string {
  const { start, end } = REVDIFF_SCREEN;
  return text.startsWith(start) && text.includes(end) ? text.slice(text.lastIndexOf(end) + end.length) : text;
}

/** `## plan.md:43-67 (+)` or `## plan.md (file-level)`. The mark is the line's in a diff: `+`, `-` or a space. */
const REVDIFF_HEADER = /^## (.+?)(?::(\d+)(?:-(\d+))? \(([-+ ])\)| \(file-level\))[ \t]*$/;

function fromRevdiff(text: string): Exported[] | undefined {
  if (!REVDIFF_HEADER.test(text.split("\n", 1)[0] ?? "")) return undefined;
  const records: (Exported & { lines: string[] })[] = [];
  for (const row of text.split("\n")) {
    const [, path, line, last = line, mark] = REVDIFF_HEADER.exec(row) ?? [];
    // revdiff puts a space before a line of a comment that would pass for a header.
    if (!path) records.at(-1)?.lines.push(row.replace(/^ (?= *## )/, ""));
    // A removed line is numbered as in the older text, so its number means nothing in this one.
    else if (mark === "-") records.push({ text: `On the removed line ${line}: `, path, lines: [] });
    else records.push({ text: "", path, lines: [], ...(line && { line: Number(line), last: Number(last) }) });
  }
  return records.map(({ lines, ...record }) => ({ ...record, text: record.text + lines.join("\n") }));
}

const CritComment = v.object({
  body: v.string(),
  path: v.nullish(v.string()),
  /** 0 for a comment on a whole file. */
  start_line: v.nullish(v.pipe(v.number(), v.integer())),
  end_line: v.nullish(v.pipe(v.number(), v.integer())),
  side: v.nullish(v.string()),
  quote: v.nullish(v.string()),
  anchor: v.nullish(v.string()),
  resolved: v.nullish(v.boolean()),
  replies: v.nullish(v.array(v.object({ body: v.string(), author: v.nullish(v.string()) }))),
});
/** What `crit comments --json` prints. With no comments, it prints `null`. */
const CritList = v.array(CritComment);
/** The review file that `crit status` names. */
const CritReview = v.object({
  review_comments: v.nullish(CritList),
  files: v.record(v.string(), v.object({ comments: v.nullish(CritList) })),
});

function fromCrit(json: unknown): Exported[] | undefined {
  if (json === null) return [];
  const list = v.is(CritReview, json)
    ? [
        ...(json.review_comments ?? []),
        ...Object.entries(json.files).flatMap(([path, file]) => file.comments?.map((one) => ({ ...one, path })) ?? []),
      ]
    : json;
  if (!v.is(CritList, list)) return undefined;
  return list
    .filter(({ resolved }) => !resolved)
    .map(({ body, path, start_line, end_line, side, quote, anchor, replies }) => ({
      text: body + (replies ?? []).map((each) => `\n\nReply from ${each.author || "somebody"}: ${each.body}`).join(""),
      path: path || undefined,
      ...(start_line && side !== "old" ? { line: start_line, last: end_line || start_line } : {}),
      selected: quote || undefined,
      anchor: anchor || undefined,
    }));
}

/** What `plannotator annotate --json` prints. `feedback` is the Markdown that it prints without that flag. */
const PlannotatorResult = v.object({
  decision: v.picklist(["annotated", "approved", "dismissed"]),
  feedback: v.optional(v.string()),
});
/** All that plannotator prints when there is no comment. It depends on the version, and on the button that was pressed. */
const PLANNOTATOR_EMPTY = [
  "The user approved.",
  "No changes detected.",
  "No feedback provided.",
  "User reviewed the document and has no feedback.",
];
/** Its title, and the sentence that counts the comments. */
const PLANNOTATOR_OPENING = /^# \w+ Feedback\n([\s\S]*?)^I've reviewed this \w+ and have \d+ pieces? of feedback:\n/m;
const FENCED = /(?<fence>`{3,})\n(?<selected>[\s\S]*?)\n\k<fence>(?:\n|$)/.source;
/** The kinds of comment that have selected words, each with what it asks for. Any other is kept as it is written. */
const PLANNOTATOR_KINDS: [RegExp, string][] = [
  [/^(?:\[(?<label>.*?)\] )?Feedback on: "(?<selected>[\s\S]*?)"(?:\n(?=>|\*\*)|$)/, ""],
  [new RegExp(`^Remove this\\n${FENCED}`), "Remove this."],
  [new RegExp(`^Change this\\n\\*\\*From:\\*\\*\\n${FENCED}\\*\\*To:\\*\\*\\n`), "Change this to:"],
  [/^General feedback about the \w+\n/, ""],
];

function fromPlannotator(text: string): Exported[] | undefined {
  if (PLANNOTATOR_EMPTY.includes(text.trim())) return [];
  const opening = PLANNOTATOR_OPENING.exec(text);
  if (!opening) return undefined;
  // Comments are numbered in order, so a heading such as `## 7. Risks` in the selected words of the first starts none.
  const sections: string[] = [];
  for (const piece of text.slice(opening.index + opening[0].length).split(/^(?=## \d+\. )/m)) {
    const head = `## ${sections.length}. `;
    const isInFence = (sections.at(-1)?.match(/^```/gm)?.length ?? 0) % 2 === 1;
    if (sections.length > 0 && piece.startsWith(head) && !isInFence) sections.push(piece.slice(head.length));
    else sections.push((sections.pop() ?? "") + piece);
  }
  // A rule ends the comments. After it come only headed sections: a count of labels, and feedback on linked documents.
  const [, last = "", after = ""] = /^([\s\S]*?)\n\n---(?=\s*$|\n+#)([\s\S]*)/.exec(sections.at(-1) ?? "") ?? [];
  const [before = "", ...comments] = last ? [...sections.slice(0, -1), last] : sections;
  const others = [text.slice(0, opening.index), opening[1], before, after.replace(/^\s*## Label Summary\n[^#]*/, "")];
  return [...comments.map(plannotatorComment), { text: others.join("\n") }];
}

function plannotatorComment(section: string): Exported {
  const [place = "", line, last = line] =
    /^(?:\(lines? (\d+)(?:[-–](\d+))?\) |\[In diff content\] )/.exec(section) ?? [];
  const written = section.slice(place.length).trim();
  const lines = line ? { line: Number(line), last: Number(last) } : {};
  for (const [pattern, request] of PLANNOTATOR_KINDS) {
    const match = pattern.exec(written);
    if (!match) continue;
    const { label, selected } = match.groups ?? {};
    const words = written.slice(match[0].length).replace(/^> ?/gm, "");
    return { text: [label, request, words].filter(Boolean).join("\n"), selected, ...lines };
  }
  return { text: written, ...lines };
}
