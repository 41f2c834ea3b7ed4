// What may come next on a command line, for the shells and for Tab in the room.
import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { attempt } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import type { Completion } from "../terminal/verb.ts";
import type { VerbRow } from "./base.ts";
import { topLevelNames } from "./lookup.ts";
import { manualOf } from "./parse.ts";

/** Looks up names in the repository. That is slow, so each is called only where the word could be such a name. */
export interface NameSource {
  seats(): Promise<string[]>;
  sessions(): Promise<string[]>;
}

/** Tells a shell to offer file names. */
export const FILES = "<files>";

const TAKE_PATHS = ["-C", "--file", "--image", "--add-dir"];

/** `before` are the words after `bf`, up to the one being typed. */
export async function choicesFor(
  verbs: readonly VerbRow[],
  before: readonly string[],
  word: string,
  names: NameSource,
): Promise<string[]> {
  const all = await candidates(verbs, before, word, names);
  return all.filter((choice) => choice === FILES || choice.toLowerCase().startsWith(word.toLowerCase()));
}

async function candidates(
  verbs: readonly VerbRow[],
  before: readonly string[],
  word: string,
  names: NameSource,
): Promise<readonly string[]> {
  const previous = before.at(-1) ?? "";
  if (previous === "--session") return names.sessions();
  if (TAKE_PATHS.includes(previous)) return [FILES];

  // The words so far that are neither an option nor the value of one of `valued`.
  const without = (valued: string[]) =>
    before.filter((each, at) => !each.startsWith("-") && !valued.includes(before[at - 1] ?? ""));
  const [first, second] = without(["-C", "--session"]);
  const verb = verbs.find(({ name }) => name === `${first} ${second}`) ?? verbs.find(({ name }) => name === first);
  const [manual] = await manualOf(verb ? [verb] : []);
  const options = manual?.options ?? [];
  if (word.startsWith("-")) return [...options.flatMap(({ flags }) => flags), "--session", "--json", "--help", "-C"];
  if (!verb) return first === undefined ? topLevelNames(verbs) : [];

  const valued = options.filter(({ takesValue }) => takesValue).flatMap(({ flags }) => flags);
  if (valued.includes(previous) && !word.startsWith("@")) return [];
  const given = without(["-C", "--session", ...valued]).slice(verb.name.split(" ").length);
  const { completes = [] } = verb;
  const expand = async (completion: Completion): Promise<readonly string[]> => {
    if (completion === "seats") return (await names.seats()).map((seat) => `@${seat}`);
    if (completion === "sessions") return names.sessions();
    if (completion === "commands") return topLevelNames(verbs);
    return completion === "files" ? [] : completion;
  };
  // A seat may be named anywhere on the line.
  if (word.startsWith("@"))
    return (await Promise.all([...new Set<Completion>(["seats", ...completes])].map(expand))).flat();
  if (given.length > 0)
    return completes.includes("commands") && given.length === 1 ? subcommandsOf(verbs, given[0]) : [];
  const words = [...(await Promise.all(completes.map(expand))).flat(), ...subcommandsOf(verbs, verb.name)];
  return completes.includes("files") && !words.some((each) => each.startsWith(word)) ? [FILES] : words;
}

function subcommandsOf(verbs: readonly VerbRow[], verb: string | undefined): string[] {
  return verbs.flatMap(({ name }) => (name.startsWith(`${verb} `) ? name.split(" ").slice(1) : []));
}

/** The paths that start with `word`, as the room reads them: `my\ notes.md` for a file, and `docs/` for a folder. */
function pathsFor(folder: string, word: string): string[] {
  const typed = word.replaceAll("\\ ", " ");
  const parent = typed.slice(0, typed.lastIndexOf("/") + 1);
  const start = typed.slice(parent.length);
  return (attempt(() => readdirSync(resolve(folder, parent), { withFileTypes: true })) ?? [])
    .filter(({ name }) => name.startsWith(start) && (start !== "" || !name.startsWith(".")) && name === oneLine(name))
    .map((item) => `${parent}${item.name}${item.isDirectory() ? "/" : ""}`.replaceAll(" ", "\\ "));
}

/** Completes an argument of a command typed in the room. room/menu.ts offers the commands themselves. */
export async function completeInRoom(
  verbs: readonly VerbRow[],
  typed: string,
  names: NameSource & { folder: string },
): Promise<{ word: string; choices: string[] }> {
  const words = typed.slice(-2000).split(/(?<!\\)\s+/);
  const word = words.pop() ?? "";
  const [command, ...rest] = words;
  const choices = command?.startsWith("/") ? await choicesFor(verbs, [command.slice(1), ...rest], word, names) : [];
  return { word, choices: choices.flatMap((choice) => (choice === FILES ? pathsFor(names.folder, word) : choice)) };
}
