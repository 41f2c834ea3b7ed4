// What a task's text says of where its work is: the files that it names, and how much its commands are about.

import { basename } from "node:path";
import { commandsOf } from "../plan/progress.ts";
import type { Task } from "../plan/read.ts";

type File = { path: string };

const TEST_WORD = /(?<![a-z])(?:tests?|specs?|testdata|conftest|fixtures|snapshots)(?![a-z])/i;
/** A single test, as in `go test -run TestExport` or `pytest -k test_export`. */
const TEST_NAME = /\b(?:Test[A-Z_]|test_)\w/;

/** `src/export.test.ts`, `tests/data.csv` and `AppTests/Export.swift` are tests. `src/latest.ts` is not. */
export function isTestPath(path: string): boolean {
  return TEST_WORD.test(path) || /[a-z]Tests?\b/.test(path);
}

/** Whether `name` means the file at `path`, as `export.ts` means `src/export.ts`. */
export const isCalled = (path: string, name: string) => `/${path}`.endsWith(`/${name}`);

/** Whether one of `names` is the file at `path`, or a folder that holds it. */
export function isAmong(path: string, names: readonly string[]): boolean {
  return names.some((name) => isCalled(path, name) || path.startsWith(name.replace(/\/?$/, "/")));
}

/** The files that a task names outside its commands. `check.js` in `node check.js` says nothing of where the work is. */
export function describedFiles(task: Task): string[] {
  const count = (texts: string[], path: string) => texts.join("\n").split(path).length;
  const commands = commandsOf(task);
  return task.files.filter((path) => count(commands, path) === 1 || count([task.source], path) > count(commands, path));
}

const among = <T extends File>(names: string[], files: T[]) => files.filter(({ path }) => isAmong(path, names));
export const namedBy = <T extends File>(task: Task, files: T[]) => among(task.files, files);
export const describedBy = <T extends File>(task: Task, files: T[]) => among(describedFiles(task), files);
export const codeIn = <T extends File>(files: T[]) => files.filter(({ path }) => !isTestPath(path));
export const namesCode = (task: Task) => describedFiles(task).some((path) => !isTestPath(path));

/** Whether the task's title has each word of the file's name, as "Add a login page" has for `test/login-page.test.js`. */
export function isCalledAfter(path: string, { title }: Task): boolean {
  const words = (
    basename(path)
      .split(".")[0]
      ?.match(/[A-Z]?[a-z]{3,}/g) ?? []
  ).filter((word) => !isTestPath(word));
  return words.length > 0 && words.every((word) => new RegExp(`\\b${word}`, "i").test(title));
}

/** `npm test` overlaps with itself, and with `npm test -- export`. */
export function checksOverlap(one: Task, other: Task): boolean {
  return commandsOf(one).some((a) => commandsOf(other).some((b) => a.includes(b) || b.includes(a)));
}

/** `node test/export.js` is about one task, unless another has it too. `npm test` may be about anybody's work. */
export function hasOwnCheck(task: Task, tasks: Task[]): boolean {
  const isAboutFile = (command: string) => task.files.some((path) => command.includes(path));
  return commandsOf(task).some(isAboutFile) && !tasks.some((other) => other !== task && checksOverlap(task, other));
}

/** Whether each of the task's commands names one of the `changed` files or a single test, and is no other task's. */
export function checksOnly(changed: File[], task: Task, tasks: Task[]): boolean {
  const names = task.files.filter((name) => changed.some(({ path }) => isCalled(path, name)));
  const isNarrow = (command: string) => TEST_NAME.test(command) || names.some((name) => command.includes(name));
  const isShared = (command: string) => tasks.some((other) => other !== task && commandsOf(other).includes(command));
  return commandsOf(task).every((command) => isNarrow(command) && !isShared(command));
}
