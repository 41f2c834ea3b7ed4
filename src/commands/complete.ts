// What may come next on a command line, for the shells and for Tab in the room.
import { PAGES } from "../session/pages.ts";
import { manualOf } from "./manual.ts";
import { SHELL_ONLY } from "./overview.ts";
import { VERBS } from "./table.ts";

export const SHELLS = ["bash", "zsh", "fish"] as const;

/** Asked only when the word could be one of them. */
export interface Names {
  seats(): Promise<string[]>;
  sessions(): Promise<string[]>;
}

/** Tells a shell to offer file names. */
export const FILES = "<files>";

const FIRST_WORDS = VERBS.filter(({ name }) => !name.includes(" ")).map(({ name }) => name);
const TAKE_PATHS = ["-C", "--file", "--image"];

/** `before` are the words after `bf`, up to the one being typed. */
export async function choicesFor(before: readonly string[], word: string, names: Names): Promise<string[]> {
  const all = await candidates(before, word, names);
  return all.filter((choice) => choice === FILES || choice.toLowerCase().startsWith(word.toLowerCase()));
}

async function candidates(before: readonly string[], word: string, names: Names): Promise<readonly string[]> {
  const previous = before.at(-1) ?? "";
  if (previous === "--session") return names.sessions();
  if (TAKE_PATHS.includes(previous)) return [FILES];

  const without = (valued: string[]) =>
    before.filter((each, at) => !each.startsWith("-") && !valued.includes(before[at - 1] ?? ""));
  const [first, second] = without(["-C", "--session"]);
  const verb = VERBS.find(({ name }) => name === `${first} ${second}`) ?? VERBS.find(({ name }) => name === first);
  const [manual] = await manualOf(verb ? [verb] : []);
  const options = manual?.options ?? [];
  if (word.startsWith("-")) return [...options.flatMap(({ flags }) => flags), "--session", "--json", "--help", "-C"];
  if (!verb) return first === undefined ? FIRST_WORDS : [];

  const valued = options.filter(({ takesValue }) => takesValue).flatMap(({ flags }) => flags);
  if (valued.includes(previous) && !word.startsWith("@")) return [];
  const given = without(["-C", "--session", ...valued]).slice(verb.name.split(" ").length);
  const { args } = verb;
  const many = args.includes("@seat…");
  const seats = async () => [...(await names.seats()), ...(many ? ["all"] : [])].map((seat) => `@${seat}`);
  if (word.startsWith("@")) return seats();
  if (given.length > 0) return verb.name === "help" && given.length === 1 ? subcommandsOf(given[0]) : [];
  if (args.includes("@seat")) return [...(await seats()), ...(args.includes("auto") ? ["auto"] : [])];
  if (args.includes("|latest")) return [...(await names.sessions()), "latest"];
  if (args.includes("session|file")) {
    const sessions = (await names.sessions()).filter((name) => name.startsWith(word));
    return sessions.length > 0 ? sessions : [FILES];
  }
  const fixed: Record<string, readonly string[]> = { "[page]": PAGES, "<shell>": SHELLS, "[command]": FIRST_WORDS };
  return fixed[args] ?? subcommandsOf(verb.name);
}

function subcommandsOf(verb: string | undefined): string[] {
  return VERBS.flatMap(({ name }) => (name.startsWith(`${verb} `) ? name.split(" ").slice(1) : []));
}

/** In the room, a command starts with a slash, and a message may name seats anywhere. */
export async function completeInRoom(typed: string, names: Names): Promise<{ word: string; choices: string[] }> {
  const words = typed.slice(-2000).split(/\s+/);
  const word = words.pop() ?? "";
  if (!typed.startsWith("/")) {
    return { word, choices: word.startsWith("@") || typed === "" ? await choicesFor(["ask"], word, names) : [] };
  }
  const [command, ...rest] = words;
  if (command !== undefined) {
    const choices = await choicesFor([command.slice(1), ...rest], word, names);
    return { word, choices: choices.filter((choice) => choice !== FILES) };
  }
  const commands = [...FIRST_WORDS.filter((name) => !SHELL_ONLY.includes(name)), "quit"].map((name) => `/${name}`);
  return { word, choices: commands.filter((name) => name.startsWith(word.toLowerCase())) };
}
