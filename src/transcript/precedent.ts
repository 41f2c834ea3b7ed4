// Precedent is what a council is told of earlier, merged plans. why/precedent.ts finds it. A `precedent` entry then holds
// the very words, so that a new chat on any clone is told the same.
import { oneLine } from "../base/text.ts";
import { holds } from "./choices.ts";
import type { Entry, Precedent } from "./entry.ts";
import { unlabelled } from "./labels.ts";
import type { HeardPrecedent, Session } from "./session.ts";

/** The precedents in a log, by ref. One that two clones each found, before they synced, is there once. */
export function precedentsIn(entries: readonly Entry[]): Map<string, HeardPrecedent> {
  const heard = new Map<string, HeardPrecedent>();
  for (const entry of entries) {
    if (entry.kind !== "precedent") continue;
    for (const item of entry.items) {
      if (!heard.has(item.ref)) heard.set(item.ref, { ...item, ...unlabelled(item.ref), entry });
    }
  }
  return heard;
}

/** As in "Ada's ruling R1 in chunked-export". */
export function sourceOf({ kind, by, id, session }: Precedent): string {
  const what = kind === "waived" ? "waiver of" : kind;
  return `${oneLine(by, 60)}'s ${what} ${oneLine(id, 20)} in ${oneLine(session, 80)}`;
}

/** The choices in force that replace something in another plan: this session's `label`, and the `old` record in words. */
export function departuresOf(session: Session): { label: string; old: string }[] {
  return [...session.rulings, ...session.decisions].filter(holds).flatMap(({ label, replaces }) =>
    replaces.filter(isForeign).map((ref) => {
      const old = session.precedents.find((each) => each.ref === ref);
      return {
        label,
        old: old ? `${sourceOf(old)}: ${oneLine(old.text, 300)}` : "a record of a merged plan; see `bf why`",
      };
    }),
  );
}

/** Whether a ref names something in another session. Such a ref starts with that session's id and a `/`: see `refIn`. */
export function isForeign(ref: string): boolean {
  return ref.includes("/");
}
