import { between, blocksOf, firstLine, lastLine, type Page, tooComplex } from "./markdown.ts";
import { type Section, withoutBold } from "./sections.ts";

export interface Task {
  /** Such as `T1`, however it was spelled. A task written without one is given the next free number. */
  id: string;
  title: string;
  done: boolean;
  line: number;
  verify?: string;
  depends: string[];
  /** Its Markdown. */
  source: string;
}

/** The lines of a block that may be a task, and what its first line says. */
interface Block {
  kind: "item" | "numbered" | "heading" | "paragraph" | "row";
  line: number;
  last: number;
  box?: string;
  id?: string;
  words: string;
  /** For a row, its cells as `Verify: …` lines. */
  fields?: string[];
}

const MAX_TASKS = 5000;
const TASK_SECTION =
  /^(?:(?:implementation|work|the|ordered|detailed|build) )?(?:tasks?(?: list| breakdown)?|steps|work items|to-?do|checklist|milestones)(?:$| ?[(&,—–-]| and | in )/;
const OTHER_SECTION = /^(?:risks?|out of scope|non-goals|(?:open )?questions)\b/;
const MARKER = /^[\s#]*(?:(?:[-*+•]|\d{1,9}[.)])\s+)?/;
const BOX = /^\[([ xX✓✔]?)\]\s*|^([✅☑☐])\ufe0f?\s*/u;
const NUMBER = String.raw`\d{1,6}(?:\.\d{1,3}){0,3}[a-z]?`;
const ID = new RegExp(
  String.raw`^[*_\x60[(]{0,3}(?:task[ -]?T?|T-?)(${NUMBER})(?![a-z\d'’]|[-–]T?\d)[*_\x60\]).:]*`,
  "i",
);
const REFERENCE = new RegExp(
  String.raw`\b(?:T-?|tasks? )(${NUMBER})\b(?: ?(?:[-–—…]|\.{2,3}|to|through) ?T?(${NUMBER})\b)?`,
  "gi",
);
const LABEL =
  /(?<=^|[\s(;|])[*_]{0,2}(?:(?<verify>verify|verification|verified by|done when|acceptance(?: criteria)?)|(?<depends>depends(?: on)?|dependenc(?:y|ies)|deps|blocked by))(?:[*_]{0,2} ?:(?:[*_]{1,2}(?=\s|$))?|(?<=^[*_]{0,2}\w+)[*_]{0,2} [-–—](?= )|(?<=depends on)(?= T\d))/gi;

function idOf(number: string): string {
  return `T${number.replace(/^0+(?=\d)/, "").toLowerCase()}`;
}

/** A task's id as somebody typed it: `T3`, `t03`, `3`. */
export function taskId(typed: string): string {
  return idOf(typed.trim().replace(/^(?:task[ -]?)?T?-?|\.$/gi, ""));
}

function blockOf(kind: Block["kind"], text: string, line: number, last: number): Block {
  let words = text.replace(MARKER, "").replace(/^~~/, "");
  const cut = (pattern: RegExp) => {
    const match = pattern.exec(words);
    words = words.slice(match?.[0].length).trimStart();
    return match ? (match[1] ?? match[2]) : undefined;
  };
  const box = cut(BOX);
  const number = cut(ID);
  return { kind, line, last, box: box ?? cut(BOX), id: number && idOf(number), words };
}

function cellsOf(row = ""): string[] {
  return row
    .trim()
    .replace(/^\||\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim());
}

function blocksIn({ tree, prose }: Page, sections: Section[]): Block[] {
  const blocks = sections.map(({ heading, line, last }) => blockOf("heading", heading, line, last));
  const text = (line: number) => prose[line - 1] ?? "";
  let paragraph: Block | undefined;
  for (const top of tree.children) {
    if (top.type === "blockquote") continue;
    // A task written as a paragraph runs on to the next such task or heading.
    if (top.type === "heading") paragraph = undefined;
    for (let line = firstLine(top); top.type === "paragraph" && line <= lastLine(top); line++) {
      const block = blockOf("paragraph", text(line), line, line);
      if (block.id && (block.box !== undefined || /^\W*(?:task )?T?[\d.]+[a-z]?(?:[.:)*]| [-–—])/i.test(text(line)))) {
        if (paragraph) paragraph.last = line - 1;
        paragraph = block;
        blocks.push(block);
      }
    }
    if (paragraph) paragraph.last = lastLine(top);
    for (const node of blocksOf(top)) {
      if (node.type === "list") {
        let above: Block | undefined;
        for (const item of node.children) {
          const line = firstLine(item);
          const block = blockOf(node.ordered ? "numbered" : "item", text(line), line, lastLine(item));
          // A `Verify:` bullet that was not indented still belongs to the task above it.
          if (above && block.id === undefined && labelsIn(block.words)[0]?.index === 0) above.last = block.last;
          else {
            above = block;
            blocks.push(block);
          }
        }
      } else if (node.type === "table") {
        const names = cellsOf(text(firstLine(node)));
        for (const line of node.children.slice(1).map(firstLine)) {
          const cells = cellsOf(text(line));
          const lead = cells.slice(0, BOX.test(cells[0] ?? "") ? 3 : 2).join(" ");
          const fields = cells.map((cell, at) => `${names[at]}: ${cell}`);
          blocks.push({ ...blockOf("row", lead, line, line), fields });
        }
      }
    }
  }
  return blocks.sort((a, b) => a.line - b.line);
}

/** Under a heading such as `Tasks` much counts as a task. Elsewhere a mention of `T2` usually refers to one. */
function chooseTasks(page: Page, sections: Section[]): Block[] {
  const zones: ("tasks" | "other" | undefined)[] = new Array(page.lines.length + 1);
  for (const { name, first, last, depth } of sections) {
    if (TASK_SECTION.test(name)) zones.fill("tasks", first, last + 1);
    else if (depth > 1 && OTHER_SECTION.test(name)) zones.fill("other", first, last + 1);
  }
  const blocks = blocksIn(page, sections);
  const verifies = (block: Block) => fieldsOf(page.prose.slice(block.line - 1, block.last)).verify !== undefined;
  const inTasks = (block: Block) => zones[block.line] === "tasks";
  const outermost = (wanted: (block: Block) => boolean, nested: (block: Block) => boolean = () => false) => {
    let end = 0;
    return blocks.filter((block) => {
      if (!(block.line > end ? wanted(block) : nested(block))) return false;
      end = Math.max(end, block.last);
      return true;
    });
  };
  const boxed = (block: Block) => block.box !== undefined;
  const wellFormed = (block: Block) => boxed(block) && block.id !== undefined;
  const hasBoxes = blocks.some(wellFormed);
  const named = (block: Block) => block.id !== undefined && (!hasBoxes || verifies(block));
  const allowed = (block: Block) => zones[block.line] !== "other";
  const isItem = (block: Block) => block.kind === "item" || block.kind === "numbered";

  const searches = [
    () => outermost((block) => wellFormed(block) || (inTasks(block) && (boxed(block) || named(block))), wellFormed),
    () => outermost((block) => allowed(block) && named(block)),
    () => outermost((block) => inTasks(block) && (block.kind === "numbered" || (isItem(block) && verifies(block)))),
    () => outermost((block) => inTasks(block) && block.kind === "heading" && verifies(block)),
    () => outermost((block) => allowed(block) && boxed(block)),
  ];
  for (const search of searches) {
    const found = search();
    if (found.length > 0) return found;
  }
  return [];
}

function labelsIn(line: string): RegExpExecArray[] {
  return [...line.replace(/`[^`]*`/g, (code) => "`".repeat(code.length)).matchAll(LABEL)];
}

/** `Verify:` and `Depends:`, each to the next label, with the lines that carry it on. `raw` also has the code blocks. */
function fieldsOf(lines: string[], raw = lines): { verify?: string; depends?: string } {
  const values = { verify: [] as string[], depends: [] as string[] };
  let open: { parts: string[]; indent: number; empty: boolean } | undefined;
  for (const [at, line] of lines.entries()) {
    const words = line.replace(MARKER, "");
    const labels = labelsIn(words);
    const source = raw[at] ?? "";
    const indent = source.search(/\S/);
    if (open && labels.length === 0 && indent >= 0) {
      const sibling = indent <= open.indent && words !== line.trimStart();
      if (open.empty ? indent < open.indent : sibling) open = undefined;
      else open.parts.push(source.trim());
    } else if (indent < 0 && !open?.empty) open = undefined;
    for (const [index, label] of labels.entries()) {
      let value = words.slice(label.index + label[0].length, labels[index + 1]?.index).trim();
      if (words[label.index - 1] === "(") value = value.replace(/\)\.?$/, "");
      const parts = label.groups?.verify ? values.verify : values.depends;
      parts.push(value.replace(/ ?[(;|—]$/, ""));
      open = { parts, indent, empty: value === "" };
    }
  }
  return { verify: values.verify.join("\n").trim() || undefined, depends: values.depends.join(", ") };
}

/** A range stands for its two ends and the tasks that the plan lists between them. */
function dependenciesOf(text: string, ids: string[], places: Map<string, number>): string[] {
  const plain = text.replace(/[*_`]/g, "").replace(/^[\s,]+/, "");
  if (/^(?:none|nothing|no\b|n\/a)/i.test(plain)) return [];
  const list = /^(?:[\d\s,#&.–-]|and)+$/.test(plain) ? plain.replace(/(?<![\d.])\d/g, "T$&") : plain;
  const found = new Set<string>();
  let covered = 0;
  for (const [, from = "", to] of list
    .replace(/\([^()]*\)|(?:; |\. |, )(?:not|but|can|may) .*/gi, "")
    .matchAll(REFERENCE)) {
    found.add(idOf(from));
    if (to === undefined) continue;
    const [start, end] = [places.get(idOf(from)), places.get(idOf(to))];
    // No honest list of ranges covers more tasks than there are.
    if (start !== undefined && end !== undefined && covered < ids.length) {
      for (const id of ids.slice(start, end)) found.add(id);
      covered += Math.max(0, end - start);
    }
    found.add(idOf(to));
  }
  return [...found];
}

export function tasksOf(page: Page, sections: Section[]): Task[] {
  const blocks = chooseTasks(page, sections);
  if (blocks.length > MAX_TASKS) throw tooComplex(`it has more than ${MAX_TASKS} tasks`);
  let highest = blocks.reduce((most, { id = "T0" }) => Math.max(most, Number.parseInt(id.slice(1), 10)), 0);
  const ids = blocks.map(({ id }) => id ?? `T${++highest}`);
  const places = new Map(ids.map((id, at) => [id, at]));
  return blocks.map(({ line, last, box, words, fields }, at) => {
    const ownEnd = Math.min(last, (blocks[at + 1]?.line ?? Number.POSITIVE_INFINITY) - 1);
    const own = (lines: string[]) => fields ?? lines.slice(line - 1, ownEnd);
    const { verify, depends = "" } = fieldsOf(own(page.prose), own(page.lines));
    const title = withoutBold(words.slice(0, labelsIn(words)[0]?.index)).replace(/^[-–—:]\s+| ?[(;|—–-]$/g, "");
    return {
      id: ids[at] ?? "",
      title,
      done: /[xX✓✔✅☑]/u.test(box ?? ""),
      line,
      ...(verify && { verify }),
      depends: dependenciesOf(depends, ids, places),
      source: between(page.lines, line, last).trimEnd(),
    };
  });
}
