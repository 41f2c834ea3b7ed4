import type { Screen } from "./screen.ts";

/** Writes a command as the user would type it: `draft 1` as `bf draft 1` or `/draft 1`. */
export type Spell = (command: string) => string;

export const inShell: Spell = (command) => `bf ${command}`;
export const inRoom: Spell = (command) => `/${command}`;

export function spellingOn(screen: Screen): Spell {
  return screen.slashCommands ? inRoom : inShell;
}
