import type { Entry } from "../../transcript/entry.ts";
import { PRECEDENT_ROOM, precedentPart, precedentsOf, sizeOfPrecedents } from "../../transcript/precedent.ts";
import type { Session } from "../../transcript/session.ts";
import { standingRulings } from "../../transcript/standing.ts";

/** The precedent in `unseen`, apart from any that the user has since overruled. A cold review gets only rulings. */
export function unheardPrecedent(session: Session, unseen: readonly Entry[], cold: boolean): string {
  const all = precedentsOf(session);
  // Each clone keeps within the limit, but a sync can join two clones' entries.
  while (sizeOfPrecedents(all) > PRECEDENT_ROOM) all.pop();
  const overruled = new Set(standingRulings(session).flatMap(({ replaces }) => replaces));
  const wanted = all.filter(({ ref, kind }) => !overruled.has(ref) && (!cold || kind === "ruling"));
  const news = wanted.filter(({ entry }) => unseen.includes(entry));
  return precedentPart(news, news.length === wanted.length);
}
