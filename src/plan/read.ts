import { type Citation, type Cited, citedIn } from "./citations.ts";
import { between, parsePage } from "./markdown.ts";
import { type Placeholder, placeholdersIn } from "./placeholders.ts";
import { sectionsOf, withoutBold } from "./sections.ts";
import { type Task, tasksOf } from "./tasks.ts";

export type { Citation, Task };

export interface Plan extends Cited {
  title?: string;
  /** The Markdown under the heading, as is `risks`. */
  goal?: string;
  risks?: string;
  tasks: Task[];
  placeholders: Placeholder[];
}

const GOAL = /^(?:the )?(?:goals?|objectives?|purpose)\b/;
const RISKS = /^(?:(?:known|key|main|accepted|open) )?risks?\b/;

/** Throws a BfError for a plan that is too large or too complex to read. */
export function readPlan(text: string): Plan {
  const page = parsePage(text);
  const sections = sectionsOf(page);
  const [first] = sections;
  const isTitle = first && !/^(?:goals?|approach|tasks|risks)$/.test(first.name);
  const top = isTitle && (first.depth === 1 || first.last === page.lines.length) ? first : undefined;
  const below = sections.filter((section) => section !== top);
  const sourceOf = (name: RegExp) => {
    const [section] = below.filter((each) => name.test(each.name)).sort((a, b) => a.depth - b.depth);
    return (
      (section &&
        between(page.lines, section.first, section.last)
          .replace(/^\s*\n/, "")
          .trimEnd()) ||
      undefined
    );
  };
  return {
    title: top && withoutBold(top.heading),
    goal: sourceOf(GOAL),
    risks: sourceOf(RISKS),
    tasks: tasksOf(page, below),
    ...citedIn(page.prose),
    placeholders: placeholdersIn(page.prose),
  };
}

/** The first unticked task whose dependencies are done. */
export function nextTask({ tasks }: Plan): Task | undefined {
  const done = new Set(tasks.filter((task) => task.done).map((task) => task.id));
  return tasks.find((task) => !task.done && task.depends.every((id) => done.has(id)));
}
