// Where a plan says in words that work is finished: `**Status:** Done` at its top, or `## Phase 1: Store (complete)`.
// A task there counts as ticked if it has no box. If it has an open one, the plan contradicts itself, and the task is
// neither done nor handed out.
import { isTick } from "../transcript/boxes.ts";
import type { Block, Outline } from "./blocks.ts";
import type { Chosen } from "./choose-tasks.ts";

const DONE = "(?:done|completed?|implemented|shipped|merged|finished|landed|已完成|完成|完了|완료)";
/** `Status: Done` and `Status: complete (2 May)`, but not `Status: Done except for the docs` or `Complete: 60%`. */
const STATUS = new RegExp(
  String.raw`^[\s#>|*_-]*(?:plan )?(?:status|state|状态)[*_\s]*[:：|][^\p{L}\d[]*(?:(?:all|fully) )?${DONE}[*_\x60\s✅]*(?:$|[.(|]|[—–-] |(?:on |in )?[\d#])(?!.*\b(?:except|but|partial\w*|remain\w*|pending)\b)`,
  "iu",
);
/** A heading or item that ends in `(done)`, `— DONE`, `[COMPLETE ✅]` or `✅`, or that is struck through. */
const MARKED = new RegExp(
  String.raw`(?:[([—–|]|- |✅)[\s*_✅]*${DONE}(?:[ ,—–-]+[\d-]+)?[\s*_✅)\]|]*$|^[\s#*\d.-]*~~.+~~`,
  "iu",
);

/** For each line, by its number, the line that says that the work there is finished. */
export function linesSaidDone(
  { parsed: { lines, prose }, blocks }: Outline,
  { tasks, echoes }: Chosen,
): (number | undefined)[] {
  const said = new Array<number | undefined>(lines.length + 1);
  const isTask = new Set(tasks);
  /** The line of a `Status:` from `first` to `last`. Its value may be on the next line that is not blank. */
  const statusIn = (first: number, last: number, text = prose) => {
    const some = text.slice(first - 1, last);
    const valueAfter = (at: number) => some.slice(at + 1, at + 3).find((line) => line.trim());
    const at = some.findIndex((line, at) =>
      STATUS.test(/^#+ status\s*$/i.test(line) ? `Status: ${valueAfter(at)}` : line),
    );
    return at < 0 ? undefined : first + at;
  };
  const headings = blocks.filter(({ kind }) => kind === "heading");
  const nextHeadings = new Map(headings.map((heading, at) => [heading, headings[at + 1]?.line]));

  // The plan's own status is above its first section, or in a section of its own. A todo's `status` is indented.
  const top =
    Math.min(headings[0]?.line ?? lines.length, tasks.find(({ kind }) => kind !== "data")?.line ?? lines.length) - 1;
  const section = headings.find(({ words, line }) => /^status\b/i.test(words) && line < (tasks[0]?.line ?? 0));
  const atMargin = lines.map((line) => (/^\s/.test(line) ? "" : line));
  said.fill(statusIn(1, top, atMargin) ?? (section && statusIn(section.line, section.last)));

  const fill = ({ line, last }: Block, at: number | undefined) => at && said.fill(at, line, last + 1);
  for (const block of blocks) {
    const { kind, naming, line, last, words } = block;
    if (!isTask.has(block) && kind !== "heading") continue;
    const text = prose[line - 1] ?? "";
    const isPart = naming !== undefined || isTask.has(block);
    const isMarked =
      kind === "row"
        ? text.split("|").some((cell) => MARKED.test(`|${cell}`))
        : MARKED.test(text.replace(/ (?=DONE|COMPLETE)/, " ("));
    const isTicked =
      isPart && kind === "heading" && (text.includes("✅") || (!isTask.has(block) && isTick(block.box ?? "")));
    if (
      isMarked ||
      isTicked ||
      (kind === "heading" && new RegExp(`^\\W*${DONE}(?: tasks| work)?\\W*$`, "i").test(words))
    )
      fill(block, line);
    else if (isPart) fill(block, statusIn(line + 1, Math.min(last, (nextHeadings.get(block) ?? last + 1) - 1)));
  }
  for (const { kind, line, last } of tasks) {
    if (kind === "data" && /<task [^>]*status="(?:done|completed?)"/.test(lines[line - 1] ?? ""))
      said.fill(line, line, last + 1);
  }
  for (const [box, target] of echoes) if (isTick(box.box ?? "")) fill(target, box.line);
  return said;
}
