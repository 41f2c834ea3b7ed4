// The parts of a plan that could be tasks: headings, list items, table rows, and paragraphs that start with a name
// such as `**Step 2:**`. choose-tasks.ts decides which of them are.
import { BOX, boxesIn, replaceBoxes } from "../transcript/boxes.ts";
import { type Field, findLabels, isExpectation, MARKER, readFields } from "./fields.ts";
import type { Section } from "./headings.ts";
import { COUNTED_PART, PHASE, STEP } from "./languages.ts";
import { firstLine, lastLine, type ParsedPlan, tableCells, walkBlocks } from "./markdown.ts";
import { isRemark, leadsAside, type Zone, zoneByLine, zoneNamed } from "./zones.ts";

export interface Block {
  /** `item` is an item of a bulleted list, and `numbered` one of a numbered list. `data` is YAML or XML. */
  kind: "item" | "numbered" | "heading" | "paragraph" | "row" | "data";
  /** Its first and last lines, from 1. A heading's lines include its whole section. */
  line: number;
  last: number;
  /** The box before or after its number, as written: `[ ]`, `[x]`, `☐`. */
  box?: string;
  /** The plan's own number for it, such as `3` or `2.1`. */
  number?: string;
  /**
   * How `number` is written. `id` is `T3` or `Task 3`, `step` is `Step 3`, and `phase` is `Phase 3`. `bare` is a number
   * in the text, as in `### 3. Store` or `- [ ] 2.1 Save`, and `mark` is the `3.` of a numbered list.
   */
  naming?: "id" | "step" | "phase" | "bare" | "mark";
  /** Kiro writes `- [ ]*` for a task that may be left out. */
  optional: boolean;
  /** Its first line after the marks, box and number: `Add a store` for `- [ ] T1. Add a store`. */
  words: string;
  /** The same for the items of one list, the rows of one table, or the headings of one depth: `list 12`, `heading 3`. */
  series: string;
  /** For an item, whether it is inside another. */
  nested?: boolean;
  /** Its fields, if they are not lines that start with a label. A row's are its cells, under their columns' names. */
  fields?: Field[];
  /** For `data`, what its status says: Cursor's `status: cancelled` is `dropped`, and GSD's `status="done"` is `done`. */
  status?: "done" | "dropped";
  /** Whether its first line has a box that is there to be ticked. `✅` does not count: it is often a decoration. */
  isTickable?: boolean;
  zone?: Zone;
  /** For a heading, whether it is under no other, apart from the plan's title. */
  isOutermost?: boolean;
  /** For a heading, whether it is one of several that are counted with a word of the plan's own: `Feature 2:`. */
  isCounted?: boolean;
  /** For a heading, the zone that its name would open. */
  opens?: Zone;
  isInPhase?: boolean;
  isOutOfScope?: boolean;
  /** For an item, whether the line above its list says that it is no work, as `**Success criteria:**` does. */
  isAside?: boolean;
  /** For a heading, whether its section is about the work and holds none of it. */
  opensRemark?: boolean;
}

/** What the reader of a format is given. */
export interface Outline {
  parsed: ParsedPlan;
  /** Every block that could be a task, in the order of their first lines. One may lie inside another. */
  blocks: Block[];
}

/** A task's number: `3`, `003`, `2.1` or `4b`. */
export const NUMBER = String.raw`\d{1,6}(?:\.\d{1,3}){0,3}[a-z]?`;
/** The emphasis, brackets and punctuation around a name, as in `**T1.**` or `[T1]`. `T1-T3` and `T1's` are no names. */
const OPENING = String.raw`^[*_\x60[(]{0,3}`;
const CLOSING = String.raw`(?![a-z\d'’]|[-–]T?\d)[*_\x60\]).:：]*`;
/** The `A` of `Part A:`, or the `B2` of `Task B2:`. It is not captured, so such a task gets its id by counting. */
const LETTER = String.raw` [a-z](?:[.-]?\d+)?(?=[:.)]| [-–—])`;
const NUMBER_OR_LETTER = `(?: ?#?(${NUMBER})|${LETTER})`;
/** Each `Block.naming` with the pattern that finds it at the start of a line. The first that matches counts. */
const NAMINGS = [
  ["id", new RegExp(`${OPENING}(?:(?:task[ -]?T?|T-?)(${NUMBER})|task${LETTER})${CLOSING}`, "i")],
  ["step", new RegExp(`${OPENING}(?:(?:step|change|fix)(?= )|${STEP})${NUMBER_OR_LETTER}${CLOSING}`, "i")],
  ["phase", new RegExp(`${OPENING}(?:(?:phase|stage|milestone|part)(?= )|${PHASE})${NUMBER_OR_LETTER}${CLOSING}`, "i")],
  // A number needs a dot, bracket or colon after it to be a name. In `3 retries` it is a quantity.
  ["bare", new RegExp(String.raw`^[*_]{0,3}(?=\d+[a-z]?[.):])(${NUMBER})[*_).:]*(?=\s)`)],
] as const;
/** The second group is the `*` with which Kiro marks an optional task. */
const LEADING_BOX = new RegExp(String.raw`^(?:\*\*)?(${BOX})(\\?\*(?=\s))?`, "u");
const ONLY_A_BOX = new RegExp(`^${BOX}$`, "u");

/** Reads a block's first line, `text`, by cutting off its list mark, its box and its name in turn. */
export function readBlock(kind: Block["kind"], text: string, place: Pick<Block, "line" | "last" | "series">): Block {
  let words = (kind === "heading" || kind === "row" ? text : text.replace(MARKER, "")).replace(/^~~/, "");
  const cut = (pattern: RegExp) => {
    const match = pattern.exec(words);
    words = words.slice(match?.[0].length).trimStart();
    return match ?? undefined;
  };
  let box = cut(LEADING_BOX);
  const mark = kind === "numbered" ? /\d+/.exec(text)?.[0] : undefined;
  let [naming, number]: [Block["naming"], string | undefined] = [mark ? "mark" : undefined, mark];
  // The heading `## 1. Task 4: Store` is task 4, just as the list item `1. Task 4: Store` is. So is `## 🔧 Task 4`.
  const inner = words.replace(/^(?:[\d.]+ |\p{Extended_Pictographic}\ufe0f? ?)/u, "");
  if (kind === "heading" && NAMINGS.slice(0, 3).some(([, pattern]) => pattern.test(inner))) words = inner;
  const named = NAMINGS.find(([, pattern]) => pattern.test(words));
  if (named) [naming, number] = [named[0], cut(named[1])?.[1]];
  box ??= cut(LEADING_BOX);
  if (kind === "heading") words = replaceBoxes(`# ${words}`, "").slice(2);
  return { kind, ...place, box: box?.[1], optional: !!box?.[2], naming, number: number && plainNumber(number), words };
}

/** A row is read like a line made of its first cells: `| [ ] | 2 | Save |` like `[ ] 2. Save`. */
function tableRows({ tables, prose }: ParsedPlan): Block[] {
  return tables.flatMap(({ header, last }) => {
    const names = tableCells(prose[header - 1]);
    return prose.slice(header + 1, last).map((row, at) => {
      const line = header + 2 + at;
      const cells = tableCells(row);
      const [first = "", ...rest] = cells;
      const [name = "", words = ""] = ONLY_A_BOX.test(first) ? rest : cells;
      const lead = [ONLY_A_BOX.test(first) ? first : "", /^(?:\[.\] )?\d+$/.test(name) ? `${name}.` : name, words];
      const block = readBlock("row", lead.join(" ").trim(), { line, last: line, series: `table ${header}` });
      return { ...block, fields: readFields(cells.map((cell, column) => `${names[column]}: ${cell}`)) };
    });
  });
}

/**
 * Whether a line of a paragraph opens a task, as `T2. Save`, `Step 2: Save` and `**2. Save**` do. With no box and no
 * punctuation after the name, it only mentions one: `T2 is the hard part`.
 */
function startsTask({ naming, box }: Block, line: string): boolean {
  if (naming === "id") return box !== undefined || /^\W*(?:task )?T?[\d.]+[a-z]?(?:[.:)*]| [-–—])/i.test(line);
  if (naming === "step") return box !== undefined || /^\W*\w+ [\d.]+[a-z]?(?:[.:)*]| [-–—])/i.test(line);
  return naming === "bare" && /^\W*\*\*/.test(line);
}

export function readOutline(parsed: ParsedPlan, sections: Section[]): Outline {
  const text = (line: number) => parsed.prose[line - 1] ?? "";
  const rows = tableRows(parsed);
  const inTables = new Set(rows.map(({ line }) => line));
  const blocks = sections.map((section): Block => {
    const { text, line, last, depth } = section;
    const block = readBlock("heading", text, { line, last, series: `heading ${depth}` });
    const isNamed = block.naming !== undefined && block.naming !== "bare";
    return { ...block, opens: zoneNamed(section.name), opensRemark: !isNamed && isRemark(section) };
  });
  for (const heading of outermost(blocks, () => true)) heading.isOutermost = true;
  unnameMentions(blocks, text);
  markCounted(blocks);
  // The paragraph tasks that have not ended yet. One runs on to the next heading or the next such task, except that
  // `**Step 1:**` does not end the `**Task 1:**` above it: the step is inside the task.
  let open: Block[] = [];
  for (const [at, top] of parsed.tree.children.entries()) {
    if (top.type === "blockquote") continue;
    if (top.type === "heading") open = [];
    for (let line = firstLine(top); top.type === "paragraph" && line <= lastLine(top); line++) {
      const block = readBlock("paragraph", text(line), { line, last: line, series: "paragraph" });
      if (inTables.has(line) || !startsTask(block, text(line))) continue;
      const ended = open.filter(({ naming }) => block.naming === "id" || naming !== "id");
      for (const each of ended) each.last = Math.max(each.last, line - 1);
      open = [...open.filter((each) => !ended.includes(each)), block];
      blocks.push(block);
    }
    for (const each of open) each.last = lastLine(top);
    const before = parsed.tree.children[at - 1];
    const isAside = before?.type === "paragraph" && leadsAside(text(lastLine(before)));
    for (const list of walkBlocks(top)) {
      if (list.type !== "list") continue;
      let above: Block | undefined;
      for (const item of list.children) {
        const place = { line: firstLine(item), last: lastLine(item), series: `list ${firstLine(list)}` };
        const block = readBlock(list.ordered ? "numbered" : "item", text(place.line), place);
        // A `Verify:` bullet that was not indented still belongs to the task above it.
        const isField = findLabels(block.words)[0]?.index === 0 || (!block.box && isExpectation(block.words));
        if (above && block.naming !== "id" && isField) above.last = block.last;
        else {
          above = { ...block, nested: list !== top, isAside };
          blocks.push(above);
        }
      }
    }
  }
  const zones = zoneByLine(sections, parsed.lines.length);
  const within = (outer: { line: number; last: number }[]) => {
    const lines = new Array<boolean>(parsed.lines.length + 1).fill(false);
    for (const { line, last } of outer) lines.fill(true, line + 1, last + 1);
    return lines;
  };
  const phases = blocks.filter(isPhase);
  const inPhase = within(phases.length > 1 ? phases : []);
  const outOfScope = within(sections.filter(({ name }) => /^(?:out of scope|non-goals)\b/.test(name)));
  const placed = [...blocks, ...rows].map((block) => {
    const { line } = block;
    const isTickable = boxesIn(text(line)).some(({ start }) => text(line)[start] !== "✅");
    return { ...block, isTickable, zone: zones[line], isInPhase: inPhase[line], isOutOfScope: outOfScope[line] };
  });
  return { parsed, blocks: placed.sort((a, b) => a.line - b.line) };
}

/** Parts of the work that plans name without `Phase`: `Sprint 2`, `PR 3`, `M1:`. */
const PART =
  /^\W*(?:(?:sprint|wave|slice|pr|commit|workstream|track|batch|iteration|session|day|week) #?\d|(?:M|WS-?)\d+\b)/i;

/** Beside `Phase 2: Store` or `Phase 2.1: Store`, a heading such as `Phase 2 results` only speaks of that phase. */
function unnameMentions(headings: Block[], text: (line: number) => string): void {
  const phases = headings.filter(({ naming }) => naming === "phase");
  const runsOn = ({ line }: Block) => /^\P{L}*\p{L}+ ?[\d.]*\d \p{L}/u.test(text(line));
  const named = new Set(phases.flatMap((phase) => (runsOn(phase) ? [] : [phase.number, parentNumber(phase.number)])));
  for (const phase of phases.filter((each) => runsOn(each) && named.has(each.number))) {
    phase.naming = phase.number = undefined;
  }
}

/** A word and a number or letter that start a heading. Options are counted too, but only one of them is built. */
const COUNTED =
  /^\P{L}*(?!op[tcç]|alternativ|approach|variant|example|scenario|appendix|table|figure|方案|v\d)(\p{L}+(?: \p{L}+)??)(?: ?\d[\d.]*| [a-z])(?:[:：]|\.(?= )| [-–—(])/iu;

/** The same with the number first: `第 7 次：`, `1주차:`. */
const NUMBER_FIRST = /^\P{L}*?(?:第 ?)?\d+ ?([^\P{L}\p{sc=Latin}]{1,4})(?:[:：(（]| [-–—(])/u;

/** In a plan that has phases or steps, those are the work, and whatever else is counted only describes it. */
function markCounted(headings: Block[]): void {
  if (headings.some(({ naming }) => naming === "phase" || naming === "step")) return;
  for (const series of new Set(headings.map((heading) => heading.series))) {
    const siblings = headings.filter((each) => each.series === series && !each.naming && !each.opensRemark);
    const words = siblings.map(({ words }) => (COUNTED.exec(words) ?? NUMBER_FIRST.exec(words))?.[1]);
    const run = siblings.filter((_, at) => words[at] && (words[at] === words[at - 1] || words[at] === words[at + 1]));
    for (const heading of run) heading.isCounted = true;
  }
}

export function isHeading({ kind }: Block): boolean {
  return kind === "heading";
}

export function isPhase({ kind, naming, words, isCounted, isOutermost }: Block): boolean {
  const isNamedPart = naming === "phase" || PART.test(words) || COUNTED_PART.test(words);
  return kind === "heading" && (isNamedPart || (isCounted === true && isOutermost === true));
}

/** `2` for `2.1`. */
export function parentNumber(number = ""): string | undefined {
  return /^(.+)\.[^.]+$/.exec(number)?.[1];
}

/**
 * The blocks that pass `wanted`, without those that lie inside one that was taken already, such as a task's own bullets.
 * Such an inner block is taken only if it passes `nested`.
 */
export function outermost(
  blocks: Block[],
  wanted: (block: Block) => unknown,
  nested: (block: Block) => boolean = () => false,
): Block[] {
  let end = 0;
  return blocks.filter((block) => {
    if (!(block.line > end ? wanted(block) : nested(block))) return false;
    end = Math.max(end, block.last);
    return true;
  });
}

/** Returns a test of whether a block has one of `inner` in it. Both are taken in the order of their lines. */
export function holdsOneOf(inner: Block[]): (outer: Block) => boolean {
  let at = 0;
  return ({ line, last }) => {
    while ((inner[at]?.line ?? line) < line) at++;
    return (inner[at]?.line ?? last + 1) <= last;
  };
}

/** Without leading zeros and in lower case, so that `T003` is `T3` and `2A` is `2a`. */
export function plainNumber(written: string): string {
  return written.replace(/^0+(?=\d)/, "").toLowerCase();
}
