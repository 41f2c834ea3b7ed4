import { usageError } from "../base/errors.ts";
import { plural } from "../base/text.ts";
import { actionOf, speakerOf } from "../transcript/describe.ts";
import { plainPlan } from "../transcript/plan-hash.ts";
import { noPlan, type View } from "./view.ts";

export interface PlanVersion {
  /** From 1. */
  number: number;
  about: string;
  text: string;
}

/** Each text that the plan has had, oldest first. A revision that changed nothing is not counted. */
export function versionsOf({ session, plan }: View): PlanVersion[] {
  if (!plan) return [];
  return [
    ...session.plans.map((entry) => ({
      about: `turn ${entry.seq}, ${speakerOf(entry)} ${actionOf(session, entry)}`,
      text: entry.body,
    })),
    { about: "edited on the branch", text: plan.text },
  ]
    .map(({ about, text }) => ({ about, text: `${plainPlan(text)}\n` }))
    .filter(({ text }, index, all) => text !== all[index - 1]?.text)
    .map((version, index) => ({ ...version, number: index + 1 }));
}

/** Two texts of the plan: by default the latest and the one before it. */
export function versionsToCompare(view: View, from?: number, to?: number): [PlanVersion, PlanVersion] {
  const versions = versionsOf(view);
  if (versions.length === 0) throw noPlan();
  const pick = (number: number): PlanVersion => {
    const version = versions[number - 1];
    if (version) return version;
    const known = versions.map(({ number, about }) => `  ${number}: ${about}`).join("\n");
    throw usageError(
      "unknown-version",
      `There is no version ${number}.`,
      `The plan has ${plural(versions.length, "version")}:\n${known}`,
    );
  };
  if (from === undefined && versions.length === 1) return [{ number: 0, about: "no plan", text: "" }, pick(1)];
  return [pick(from ?? versions.length - 1), pick(to ?? versions.length)];
}
