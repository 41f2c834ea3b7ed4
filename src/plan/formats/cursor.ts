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

export function cursorTodos({ parsed: { lines } }: Outline): Block[] {
  const head = lines.slice(0, splitFrontMatter(lines.join("\n"))?.yaml.split("\n").length ?? 0);
  const start = head.findIndex((line) => /^todos:\s*$/.test(line)) + 1;
  const margin = /^\s*- /.exec(head[start] ?? "")?.[0];
  if (start === 0 || !margin) return [];
  const todos: { line: number; last: number }[] = [];
  for (let at = start; at < head.length && !/^\w/.test(head[at] ?? ""); at++) {
    if (head[at]?.startsWith(margin)) todos.push({ line: at + 1, last: at + 1 });
    else Object.assign(todos.at(-1) ?? {}, { last: at + 1 });
  }
  /** A key's value, with the deeper lines that follow it, on one line and without its quotes. */
  const valueIn = ({ line, last }: (typeof todos)[number], key: string) => {
    const pattern = new RegExp(
      String.raw`^[ -]{${margin.length}}${key}:(?: [|>]-?$)?(.*(?:\n {${margin.length}}[ -].*)*)`,
      "m",
    );
    const value = pattern.exec(lines.slice(line - 1, last).join("\n"))?.[1] ?? "";
    return value
      .replace(/\s+/g, " ")
      .trim()
      .replace(/^(["'])(.*)\1$/, "$2")
      .replaceAll('\\"', '"');
  };
  const ids = new Map(todos.map((todo, at) => [valueIn(todo, "id"), `T${at + 1}`]));
  const blocks = todos.map((todo): Block => {
    const depends = valueIn(todo, "dependencies")
      .split(/[\s,"'[\]]+/)
      .flatMap((id) => (id && ids.get(id)) || []);
    // Any other status, such as `cancelled`, says that the task is not to be built.
    const isWork = /^(?:pending|in.progress|completed?|done|todo|)$/i.test(valueIn(todo, "status"));
    const fields = [{ name: "depends" as const, value: depends.join(", "), below: [] }];
    const words = valueIn(todo, "content");
    return { kind: "data", ...todo, words, series: "todos", optional: !isWork, isDropped: !isWork, fields };
  });
  return blocks.filter(({ words }) => words !== "");
}
