// What the user adds to the record, with no model: a ruling, a waiver, an edit of the plan.

import type { Context } from "../../session/context.ts";
import { currentView } from "../../session/current-view.ts";
import { decide as recordRuling } from "../../session/decide.ts";
import { editPlan } from "../../session/edit.ts";
import { findingJson } from "../../session/findings.ts";
import { dismiss as recordDismissal, waive as recordWaiver } from "../../session/waive.ts";
import { byLabel, isAboutCode } from "../../transcript/standing.ts";
import { isAtWork } from "../status.ts";

/**
 * `answers` and `replaces` are labels, such as Q1 and R2, or D1,P3, or another session's `name:R1`. With no `text`, the ruling is the answer that a
 * seat recommended. `refOfRecord` looks up a label of another session.
 */
export async function decide(
  context: Context,
  input: { text?: string; answers?: string; replaces?: string },
  refOfRecord: (context: Context, typed: string) => Promise<string>,
) {
  const labels = input.replaces?.split(",").map((typed) => typed.trim()) ?? [];
  const [own, elsewhere] = [
    labels.filter((typed) => !typed.includes(":")),
    labels.filter((typed) => typed.includes(":")),
  ];
  const overrules = await Promise.all(elsewhere.map((typed) => refOfRecord(context, typed)));
  const request = { ...input, replaces: own.length > 0 ? own.join() : undefined, overrules };
  const { name, session, ruling } = await recordRuling(context, request);
  const { label, ref, entry, question } = ruling;
  const retires = [
    ...ruling.retires.map((old) => old.label),
    ...own.filter((typed) => /^p/i.test(typed)).map((typed) => typed.toUpperCase()),
    ...elsewhere,
  ];
  const [answers, replaces] = [question?.label ?? null, retires[0] ?? null];
  return {
    json: { session: name, id: label, ref, text: entry.body, answers, replaces, retires },
    session,
    running: isAtWork(context.repo, name),
  };
}

/** Closes questions, named by their labels, with no answer. */
export async function dismiss(context: Context, input: { questions: string[]; reason: string }) {
  const { name, session, questions } = await recordDismissal(context, input.questions, input.reason);
  const dismissed = questions.map(({ label, ref, text }) => ({ id: label, ref, text }));
  return { json: { session: name, questions: dismissed }, session };
}

export async function waive(context: Context, input: { finding: string; also?: string[]; reason: string }) {
  const labels: [string, ...string[]] = [input.finding, ...(input.also ?? [])];
  // A finding about the code is waived where it was raised: after the merge, and with no current session.
  const { chooseIfAny } = await import("../../session/current-plan.ts");
  const current = await chooseIfAny(context);
  const findings = labels.map((label) => byLabel(current?.view.session.findings ?? [], label));
  const wanted = findings.every((one) => one && isAboutCode(one)) ? current?.name : context.wanted;
  const { name, session, finding, also } = await recordWaiver({ ...context, wanted }, labels, input.reason);
  return { json: { session: name, finding: findingJson(finding), also: also.map(findingJson) }, session };
}

/** `change` alters the plan's working copy at `path`. What the file holds when it returns is committed. */
export async function edit(context: Context, { change }: { change(path: string): Promise<void> }) {
  const { changed, path } = await editPlan(context, change);
  return { json: { changed, path }, session: (await currentView(context)).session };
}
