import { usageError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { oneLine } from "../../base/text.ts";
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
export function requireLabel<T extends { label: string }>(
  kind: keyof typeof KINDS,
  items: readonly T[],
  typed: string,
): T {
  const { letter, list } = KINDS[kind];
  const item = byLabel(items, typed.replace(/^\d+$/, `${letter}$&`));
  if (item) return item;
  const known = items.length === 1 ? `only ${letter}1` : `${letter}1 to ${letter}${items.length}`;
  throw usageError(
    `unknown-${kind}`,
    `There is no ${kind} "${oneLine(typed, 40)}": this session has ${items.length === 0 ? "none" : known}.`,
    `See ${bf(list)}. Nothing was changed.`,
  );
}
