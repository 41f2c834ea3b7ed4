// Labels in people's and seats' own words, as in "Per D4", and what each of them stands for.

import { choiceText } from "./choices.ts";
import { LABEL_NUMBER } from "./labels.ts";
import type { Recorded, Session } from "./session.ts";
import { byLabel } from "./standing.ts";

/** A label as a word of its own: not in `src/F1.ts`, `R2-D2` or `D3.js`. */
export const MENTION = new RegExp(String.raw`(?<![\w/.-])[FRDQP]${LABEL_NUMBER}(?![\w-]|\.\w)`, "g");

export function recordNamed({ findings, rulings, decisions, questions, precedents }: Session, label: string) {
  return byLabel<Recorded>([...findings, ...rulings, ...decisions, ...questions, ...precedents], label);
}

/** A finding's title, or the words of anything else. */
export function recordText(item: Recorded): string {
  if ("title" in item) return item.title;
  return "text" in item ? item.text : choiceText(item);
}

/** Whether the session has ever given out `label`. It may name nothing now, as after an undo. */
export function wasGivenOut({ claims }: Session, label: string): boolean {
  return [...claims.stored].some((claim) => claim.startsWith(`${label} `));
}
