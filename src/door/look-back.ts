import { LookBack } from "../store/look-back.ts";
import type { Door } from "./door.ts";

/** Reads git history for a seat, without the files that the `denied` globs name. */
export async function lookBack(door: Door, denied: string[], read: (past: LookBack) => Promise<string>) {
  return read(new LookBack(await door.repository(), denied));
}
