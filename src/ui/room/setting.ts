// What the room needs with or without a terminal.
import type { Botference } from "../../index.ts";
import type { Seat } from "../../transcript/entry.ts";
import type { Commands } from "./floor.ts";
import type { Typed } from "./slash.ts";

export interface RoomCommands extends Commands {
  /** The front door, for the session with this name, else the current one. */
  openAt(session: string | undefined): Botference;
  /** What could stand for the word that ends `typed`. */
  complete(typed: string, seats: readonly Seat[]): Promise<{ word: string; choices: string[] }>;
}

export function isLeaving({ verb }: Typed): boolean {
  return verb === "quit" || verb === "exit";
}
