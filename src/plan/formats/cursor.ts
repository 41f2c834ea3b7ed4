// Cursor lists a plan's tasks in its front matter:
//
//   todos:
//     - id: store
//       content: Add a store
//       status: completed
//       dependencies: [schema]
//
// It is read by lines and not as YAML, since a model often leaves a `content` with a colon in it unquoted.
import { splitFrontMatter } from "../../transcript/front-matter.ts";
import type { Block, Outline } from "../blocks.ts";

/** Any other status, such as `cancelled`, says that the task is not to be built. */
const OPEN = /^(?:pending|in.progress|not.started|to.?do|open|)$/i;
const DONE = /^(?:completed?|done)\b/i;

export function cursorTodos({ parsed: { lines } }: Outline): Block[] {
  const todos = todosIn(lines.slice(0, splitFrontMatter(lines.join("\n"))?.yaml.split("\n").length ?? 0));
  const ids = new Map(todos.map(({ text }, at) => [valueIn(text, "id"), `T${at + 1}`]));
  return todos.flatMap(({ line, last, text }): Block | [] => {
    const words = valueIn(text, "content");
    if (words === "") return [];
    const written = valueIn(text, "status").replace(/ #.*/, "");
    const status = OPEN.test(written) ? undefined : DONE.test(written) ? "done" : "dropped";
    const depends = valueIn(text, "dependencies")
      .split(/[\s,"'[\]]+/)
      .flatMap((id) => (id && ids.get(id)) || []);
    const fields = [{ name: "depends" as const, value: depends.join(", "), below: [] }];
    return { kind: "data", line, last, words, series: "todos", optional: status === "dropped", status, fields };
  });
}

/** The items under `todos:` in the lines of the front matter. Each `text` has its keys at the margin. */
function todosIn(head: string[]): { line: number; last: number; text: string }[] {
  const start = head.findIndex((line) => /^todos:\s*$/.test(line)) + 1;
  const end = [...head, "end"].findIndex((line, at) => at >= start && /^\w/.test(line));
  const list = start === 0 ? [] : head.slice(start, end);
  const bullet = /^ *- /m.exec(list.join("\n"))?.[0];
  if (!bullet) return [];
  const firsts = list.flatMap((line, at) => (line.startsWith(bullet) ? at : []));
  return firsts.map((first, index) => {
    const item = list.slice(first, firsts[index + 1]);
    const text = item.map((line) => line.slice(bullet.length)).join("\n");
    return { line: start + first + 1, last: start + first + item.length, text };
  });
}

/** A key's value, with the deeper lines that follow it, on one line and without its quotes. */
function valueIn(todo: string, key: string): string {
  const value = new RegExp(String.raw`^${key}:(?: [|>]-?$)?(.*(?:\n[ -].*)*)`, "m").exec(todo)?.[1] ?? "";
  return value
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^(["'])(.*)\1$/, "$2")
    .replaceAll('\\"', '"');
}
