import { usageError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { byLabel } from "../transcript/standing.ts";

const KINDS = {
  finding: { letter: "F", list: "bf findings" },
  ruling: { letter: "R", list: "bf show decisions" },
  decision: { letter: "D", list: "bf show decisions" },
  precedent: { letter: "P", list: "bf log" },
  question: { letter: "Q", list: "bf show decisions" },
};

/** The item that a person means by `F3`, `f3` or `3`. */
export function labelled<T extends { label: string }>(kind: keyof typeof KINDS, items: readonly T[], typed: string): T {
  const { letter, list } = KINDS[kind];
  const item = byLabel(items, typed.replace(/^\d+$/, `${letter}$&`));
  if (item) return item;
  const known = items.length === 1 ? `only ${letter}1` : `${letter}1 to ${letter}${items.length}`;
  throw usageError(
    `unknown-${kind}`,
    `There is no ${kind} "${oneLine(typed, 40)}": this session has ${items.length === 0 ? "none" : known}.`,
    `See \`${list}\`. Nothing was changed.`,
  );
}
