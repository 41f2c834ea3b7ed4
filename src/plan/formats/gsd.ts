// GSD writes each task as an element, and the one task of a test-driven plan as a `<feature>`:
//
//   <task type="auto">
//     <name>Task 1: Add a store</name>
//     <verify><automated>npm test</automated></verify>
//     <done>A row is kept for each day</done>
//   </task>
import { fencedLines } from "../../transcript/fence.ts";
import { type Block, type Outline, readBlock } from "../blocks.ts";
import type { Field } from "../fields.ts";

/** The line that opens a task. */
export const GSD_TASK = /^\s*<(?:task|feature)[\s>]/;

export function gsdTasks({ parsed: { lines } }: Outline): Block[] {
  const fenced = fencedLines(lines);
  const blocks: Block[] = [];
  let line: number | undefined;
  for (const [at, text] of lines.entries()) {
    if (!fenced[at] && GSD_TASK.test(text)) line = at + 1;
    if (line === undefined || !/<\/(?:task|feature)>\s*$/.test(text)) continue;
    const source = lines.slice(line - 1, at + 1).join("\n");
    // A checkpoint for a person may have no name.
    const name = contentOf(source, "name") || contentOf(source, "what-built") || contentOf(source, "decision");
    const fields: Field[] = [
      { name: "verify", value: "", below: checkItems(contentOf(source, "verify")) },
      { name: "accept", value: contentOf(source, "done") || contentOf(source, "how-to-verify"), below: [] },
    ];
    const block = readBlock("data", name.split("\n", 1)[0] ?? "", { line, last: at + 1, series: "tasks" });
    const status = /^[^>]* status="(?:done|completed?)"/i.test(source) ? "done" : undefined;
    if (name) blocks.push({ ...block, fields, status });
    line = undefined;
  }
  // Tasks with no number would be counted on from the highest, and so get ids that are out of order.
  return blocks.every(({ naming }) => naming === "id")
    ? blocks
    : blocks.map((block) => ({ ...block, naming: undefined, number: undefined }));
}

const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"' };

function contentOf(source: string, tag: string): string {
  const [start, end] = [source.indexOf(`<${tag}>`), source.indexOf(`</${tag}>`)];
  const content = start < 0 || end < start ? "" : source.slice(start + tag.length + 2, end);
  return content.replace(/&\w+;/g, (entity) => ENTITIES[entity] ?? entity).trim();
}

/** A command with no backticks around it, which may be followed by `passes`. It is known by its program. */
const BARE_COMMAND =
  /^((?:npm|npx|pnpm|yarn|bun|node|deno|python3?|pytest|uv|go|cargo|make|mvn|dotnet|tsc|bash|cd|test|grep|ls|\.\/[\w/.-]+)(?: [^`]*?)?)( passes| succeeds)?$/;
/** With one of these outside its quotes, such a line is a sentence: `npm run dev shows the page`. */
const SENTENCE =
  / (?:the|a|to|is|are|and|or|with|without|that|sure|no|all|should|shows?|returns?|exists?|has|finds?|works|runs|starts|compiles|completes|pass|[-–—]|\(\w+)(?: |$)/;

/** The content of `<verify>` as the Markdown that checks.ts reads: a list with an item for each line. */
function checkItems(content: string): string[] {
  const lines = content
    .replace(/<automated>((?:(?!<automated>)[^`])*?)<\/automated>/g, (_, command) =>
      /^\s*[A-Z]\w* /.test(command) ? command : `\n\`\`\`sh\n${command.trim()}\n\`\`\`\n`,
    )
    .replace(/<\/?(?:automated|manual|human-check)>/g, "\n")
    .split("\n");
  const fenced = fencedLines(lines);
  return lines.flatMap((line, at) => {
    if (fenced[at]) return line;
    const words = line.replace(/^\s*(?:[-*]|\d+\.) /, "").trim();
    const [, command, note = ""] = BARE_COMMAND.exec(words) ?? [];
    const isCommand = command && !SENTENCE.test(command.replace(/"[^"]*"|'[^']*'/g, "_"));
    // A sentence right under a block of code may say what the block is to print.
    if (fenced[at - 1] && !words.includes("`")) return words;
    return words ? `- ${isCommand ? `\`${command}\`${note}` : words}` : [];
  });
}
