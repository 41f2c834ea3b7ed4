import type { Context } from "../../session/context.ts";
import { currentView } from "../../session/current-view.ts";
import { chooseLead } from "./lead.ts";

/** `seat` is a seat's name, or `auto` to leave it to the votes. With none, this only reads. */
export async function leadOfSession(context: Context, { seat }: { seat?: string } = {}) {
  const session = seat === undefined ? (await currentView(context)).session : await chooseLead(context, seat);
  const json = {
    lead: session.lead ?? null,
    chosenBy: session.leadFrom ?? null,
    votes: Object.fromEntries(session.votes),
  };
  return { json, session };
}
