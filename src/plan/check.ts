// The rules of `bf check` that need only a plan's text and what is known of the files that it cites.
import { listOf, oneLine, plural } from "../base/text.ts";
import type { Cite } from "../transcript/entry.ts";
import { hiderOfExitCode } from "./checks.ts";
import { noTasksNote, type Plan, type Task } from "./read.ts";

export interface Problem {
  /** A notice never fails a check. */
  severity: "error" | "warning" | "notice";
  /** Such as `missing-file`. docs/plans.md lists them. */
  rule: string;
  line: number;
  message: string;
}

const problemsOf =
  (severity: Problem["severity"]) =>
  (rule: string, line: number, message: string): Problem => ({ severity, rule, line, message });
const [error, warning, notice] = [problemsOf("error"), problemsOf("warning"), problemsOf("notice")];

/**
 * Reports circles of dependencies, such as `T1 → T2 → T1`, at most one for each task at which a circle starts. This is
 * a depth-first search. It keeps its own stack, `trail`, because a chain may be too long for recursion.
 */
function circleProblems(byId: Map<string, Task>): Problem[] {
  const problems = new Map<Task, Problem>();
  const finished = new Set<Task>();
  for (const start of byId.values()) {
    // `next` is the index of the task's next dependency to follow, and `depths` has each task's place in the trail.
    const trail = [{ task: start, next: 0 }];
    const depths = new Map([[start, 0]]);
    for (let step = trail.at(-1); step && !finished.has(start); step = trail.at(-1)) {
      const id = step.task.depends[step.next++];
      if (id === undefined) {
        finished.add(step.task);
        trail.pop();
        continue;
      }
      const task = byId.get(id);
      if (!task || finished.has(task)) continue;
      const depth = depths.get(task);
      if (depth === undefined) depths.set(task, trail.push({ task, next: 0 }) - 1);
      else if (!problems.has(task)) {
        const ids = trail.slice(depth, depth + 10).map((each) => each.task.id);
        const circle = [...ids, ...(trail.length > depth + 10 ? ["…"] : []), id].join(" → ");
        problems.set(task, error("circular-dependency", task.line, `${id} depends on itself: ${circle}.`));
      }
    }
  }
  return [...problems.values()];
}

function taskProblems(plan: Plan): Problem[] {
  const { tasks } = plan;
  if (tasks.length === 0) {
    const message = `${noTasksNote(plan)} List them under \`## Tasks\` as \`- [ ] T1. What to do\`.`;
    return [error(plan.unclear.length > 0 ? "unclear-tasks" : "no-tasks", plan.unclear[0] ?? 1, message)];
  }
  const byId = new Map<string, Task>();
  const problems: Problem[] = [];
  for (const task of tasks) {
    const first = byId.get(task.id);
    if (first) problems.push(error("repeated-id", task.line, `${task.id} is already the task on line ${first.line}.`));
    else byId.set(task.id, task);
  }
  for (const { id, line, depends, checks, needsCheck } of tasks) {
    for (const unknown of depends.filter((other) => !byId.has(other))) {
      problems.push(
        error("unknown-dependency", line, `${id} depends on ${unknown}, which is not a task in this plan.`),
      );
    }
    if (needsCheck && checks.length === 0) {
      problems.push(warning("no-verify", line, `${id} has no way to verify it. Add a \`Verify:\` line.`));
    }
  }
  for (const { first, later, line } of plan.ignoredOrders) {
    const [waiting, awaited] = [later, first].map((ids) => oneLine(listOf(ids), 100));
    const message = `${waiting} cannot wait for ${awaited}, as that would close a circle. This order is ignored.`;
    problems.push(warning("ignored-dependency", line, message));
  }
  return [...problems, ...circleProblems(byId)];
}

/** Commands that are not run, or that cannot show whether the work is there. `root` is the checkout's absolute path. */
function commandProblems({ id, line, checks }: Task, root: string | undefined): Problem[] {
  return checks.flatMap(({ kind, text, notRun }): Problem[] => {
    if (notRun) {
      const message = `${id} has a command that is left to a seat and never run, because ${notRun}.`;
      return [notice("not-run", line, message)];
    }
    if (kind !== "command") return [];
    const problems: Problem[] = [];
    const hider = hiderOfExitCode(text);
    if (hider) {
      const message = `${id}'s command passes even if it fails: \`${hider}\` hides its exit code. Take that part out.`;
      problems.push(warning("hidden-exit-code", line, message));
    }
    if (root && text.split(root).some((after, at) => at > 0 && !/^[\w.-]/.test(after))) {
      const message = `${id}'s command names this checkout by its absolute path, so it cannot be proven, or run on another clone. Use a relative path.`;
      problems.push(warning("absolute-path", line, message));
    }
    return problems;
  });
}

/** A `Cite` with no hash says that the file is missing. A path with no `Cite` was never looked up, so it is not judged. */
function citationProblems({ citations, creates }: Plan, cites: Cite[]): Problem[] {
  const byPath = new Map(cites.map((cite) => [cite.path, cite]));
  const proposed = new Set(creates.flatMap((path) => [path, path.slice(path.lastIndexOf("/") + 1)]));
  return citations.flatMap(({ path, line, endLine, at }) => {
    const cite = byPath.get(path);
    if (!cite) return [];
    const place = `${path}:${line}${endLine === undefined ? "" : `-${endLine}`}`;
    if (cite.hash === undefined) {
      return proposed.has(path) ? [] : [error("missing-file", at, `${place} is cited, but there is no such file.`)];
    }
    if (cite.lines === undefined || (line >= 1 && Math.max(line, endLine ?? 0) <= cite.lines)) return [];
    return [error("missing-line", at, `${place} is cited, but the file has ${plural(cite.lines, "line")}.`)];
  });
}

/** What is wrong with a plan, in the order of its lines. `cites` says which of its files exist, and how long they are. */
export function checkPlan(plan: Plan, cites: Cite[], root?: string): Problem[] {
  const commands = plan.tasks.flatMap((task) => commandProblems(task, root));
  const placeholders = plan.placeholders.map(({ text, line }) =>
    warning("placeholder", line, `A placeholder is left: ${oneLine(text, 80)}`),
  );
  return [...taskProblems(plan), ...commands, ...citationProblems(plan, cites), ...placeholders].sort(
    (a, b) => a.line - b.line,
  );
}
