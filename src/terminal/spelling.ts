import { shellWord } from "../base/text.ts";
import type { Screen } from "./screen.ts";

/** Writes a command as the user would type it: `draft 1` as `bf draft 1` or `/draft 1`. */
export type Spell = (command: string) => string;

export const inShell: Spell = (command) => `bf ${command}`;
export const inRoom: Spell = (command) => `/${command}`;

export function spellingOn(screen: Screen): Spell {
  return screen.slashCommands ? inRoom : inShell;
}

/** For a user who named a session: without its name, the command that they are offered would act on the current one. */
export function inSession(spell: Spell, session: string): Spell {
  const option = `--session ${shellWord(session)}`;
  return (command) => {
    if (/^(demo|doctor|help|init|new|plugin|projects|resume|sessions|why)\b|--session/.test(command))
      return spell(command);
    return spell(command.replace(/^pr (pull|reply|status)\b|^\S+/, (verb) => `${verb} ${option}`));
  };
}

/** The same for the commands in an error's hint, which is written where nothing is known of the command line. */
export function hintInSession(hint: string, session: string): string {
  return hint.replace(/`bf ([a-z][^`]*)`/g, (_, command: string) => `\`${inSession(inShell, session)(command)}\``);
}
