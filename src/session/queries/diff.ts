// `bf diff`: the versions that a plan has had, and what changed between two of them.

import { structuredPatch } from "diff";
import { usageError } from "../../base/errors.ts";
import { escapeControls, oneLine, plural } from "../../base/text.ts";
import { whoDidWhat } from "../../transcript/describe.ts";
import { PLAN_FILE } from "../../transcript/entry.ts";
import { hashIn, tidyPlan } from "../../transcript/plan-hash.ts";
import { wordsNotHere } from "../../transcript/record.ts";
import type { Context } from "../context.ts";
import { loadCurrent } from "../load/choose.ts";
import type { LoadedSession } from "../load/load.ts";
import { noPlan } from "../load/plan-file.ts";

interface PlanVersion {
  /** From 1. */
  number: number;
  /** Where it came from: the turn and its author, or "edited on the branch". */
  about: string;
  /** Empty if this clone has only the record's line for it. */
  text: string;
  /** As `hashIn` gives it, or else as it was stored. */
  hash: string;
}

/** Versions are numbered from 1. By default, the latest and the one before it. */
export async function diff(context: Context, input: { from?: number; to?: number } = {}) {
  const loaded = await loadCurrent(context, { orCheckout: true });
  const [from, to] = versionsToCompare(loaded, input.from, input.to);
  return { json: { session: loaded.located.name, from: from.number, to: to.number, diff: unifiedDiff(from, to) } };
}

/** Each text that the plan has had, oldest first. A revision that changed nothing is not counted. */
export function planVersions({ session, plan }: LoadedSession): PlanVersion[] {
  if (!plan) return [];
  return [
    ...session.plans.map((entry) => ({
      about: `turn ${entry.seq}, ${whoDidWhat(session, entry)}`,
      text: entry.body,
      hash: entry.body ? hashIn(session, entry.body) : entry.plan,
    })),
    { about: "edited on the branch", ...plan },
  ]
    .map((version) => ({ ...version, text: tidyPlan(version.text) }))
    .filter(({ text, hash }, index, all) => text !== all[index - 1]?.text || hash !== all[index - 1]?.hash)
    .map((version, index) => ({ ...version, number: index + 1 }));
}

/** A first draft is compared with an empty version 0. */
function versionsToCompare(loaded: LoadedSession, from?: number, to?: number): [PlanVersion, PlanVersion] {
  const versions = planVersions(loaded);
  if (versions.length === 0) throw noPlan();
  const pick = (number: number): PlanVersion => {
    const version = versions[number - 1];
    if (version?.text === "") throw wordsNotHere(`Version ${number} of the plan`);
    if (version) return version;
    const known = versions.map(({ number, about }) => `  ${number}: ${about}`).join("\n");
    throw usageError(
      "unknown-version",
      `There is no version ${number}.`,
      `The plan has ${plural(versions.length, "version")}:\n${known}`,
    );
  };
  if (from === undefined && versions.length === 1)
    return [{ number: 0, about: "no plan", text: "", hash: "" }, pick(1)];
  return [pick(from ?? versions.length - 1), pick(to ?? versions.length)];
}

/** Empty when the texts are the same. */
function unifiedDiff(from: PlanVersion, to: PlanVersion): string {
  const { hunks } = structuredPatch("", "", from.text, to.text, "", "", { context: 3 });
  if (hunks.length === 0) return "";
  const header = (mark: string, side: string, { number, about }: PlanVersion) =>
    `${mark} ${side}/${PLAN_FILE}\tversion ${number} (${oneLine(about)})`;
  const range = (start: number, count: number) => `${count === 0 ? start - 1 : start},${count}`;
  const body = hunks.flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines.map(escapeControls),
  ]);
  return `${[header("---", "a", from), header("+++", "b", to), ...body].join("\n")}\n`;
}
