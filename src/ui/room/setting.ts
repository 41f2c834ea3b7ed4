// What the room needs with or without a terminal.
import { locate, readView, type View } from "../../session/view.ts";
import type { Place } from "../../session/workspace.ts";
import type { Seat } from "../../transcript/entry.ts";
import type { Commands } from "./floor.ts";
import type { Typed } from "./slash.ts";

export interface RoomCommands extends Commands {
  /** What could stand for the word that ends `typed`. */
  complete(typed: string, seats: readonly Seat[]): Promise<{ word: string; choices: string[] }>;
}

export function isLeaving({ verb }: Typed): boolean {
  return verb === "quit" || verb === "exit";
}

/** The session with this name, else the current one. */
export async function viewOf(place: Place, name: string | undefined): Promise<View | undefined> {
  const located = await locate({ ...place, wanted: name });
  return located && readView(place, located);
}
