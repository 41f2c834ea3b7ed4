import { usageError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { oneLine } from "../../base/text.ts";
import { labelsOf } from "../../transcript/describe.ts";
import { recordText } from "../../transcript/mentions.ts";
import type { Recorded } from "../../transcript/session.ts";
import { byLabel } from "../../transcript/standing.ts";

/** `list` is the command that shows the labels of that kind. */
const KINDS = {
  finding: { letter: "F", list: "findings" },
  ruling: { letter: "R", list: "show decisions" },
  decision: { letter: "D", list: "show decisions" },
  precedent: { letter: "P", list: "log" },
  question: { letter: "Q", list: "show decisions" },
};

/** The item that the user means by `F3`, `f3` or `3`. If there is none, the error says which labels exist. */
export function requireLabel<T extends Recorded>(kind: keyof typeof KINDS, items: readonly T[], typed: string): T {
  const { letter, list } = KINDS[kind];
  const label = typed.trim().replace(/^\d/, `${letter}$&`).toUpperCase();
  const item = byLabel(items, label);
  if (item) return item;
  refuseIfContested(
    label,
    items.flatMap((each) => each.names.map((name) => ({ name, text: recordText(each) }))),
  );
  const hasNoGaps = items.length > 1 && items.every((each, index) => each.label === `${letter}${index + 1}`);
  const known = hasNoGaps ? `${letter}1 to ${letter}${items.length}` : `only ${oneLine(labelsOf(items), 300)}`;
  throw usageError(
    `unknown-${kind}`,
    `There is no ${kind} "${oneLine(typed, 40)}": this session has ${items.length === 0 ? "none" : known}.`,
    `See ${bf(list)}. Nothing was changed.`,
  );
}

/** Throws if `label` is a bare one, such as F1, that two clones each gave to something else. */
export function refuseIfContested(label: string, known: { name: string; text: string }[]): void {
  const rivals = known.filter(({ name }) => name.startsWith(`${label}-`));
  if (rivals.length === 0) return;
  const lines = rivals.map(({ name, text }) => `\n  ${name}: ${oneLine(text, 100)}`);
  if (rivals.length === 1) lines.push("\n  and one that has been taken back");
  throw usageError(
    "ambiguous-label",
    `Two clones each gave out ${label}, so it names more than one thing:${lines.join("")}`,
    "Give the whole label. Nothing was changed.",
  );
}
