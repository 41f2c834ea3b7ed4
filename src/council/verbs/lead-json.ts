import type { Door } from "../../door/door.ts";
import { chooseLead } from "./lead.ts";

/** `seat` is a seat's name, or `auto` to leave it to the votes. With none, this only reads. */
export async function lead(door: Door, { seat }: { seat?: string } = {}) {
  const session = seat === undefined ? (await door.view()).session : await chooseLead(await door.workspace(), seat);
  const json = {
    lead: session.lead ?? null,
    chosenBy: session.leadFrom ?? null,
    votes: Object.fromEntries(session.votes),
  };
  return { json, session };
}
