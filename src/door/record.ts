// What the user adds to the record, with no model: a ruling, a waiver, an edit of the plan.
import { isRunning } from "../council/running.ts";
import { decide as recordRuling } from "../session/decide.ts";
import { editPlan } from "../session/edit.ts";
import { waive as recordWaiver } from "../session/waive.ts";
import type { Door } from "./door.ts";
import { findingJson } from "./findings.ts";

/** `answers` and `replaces` are labels, such as Q1 and R2. */
export async function decide(door: Door, input: { text: string; answers?: string; replaces?: string }) {
  const workspace = await door.workspace();
  const { name, session, ruling } = await recordRuling(workspace, input);
  const { label, ref, entry } = ruling;
  const answers = session.questions.find(({ answer }) => answer === entry)?.label ?? null;
  const replaces = session.rulings.find(({ replacedBy }) => replacedBy === ruling)?.label ?? null;
  return {
    json: { session: name, id: label, ref, text: entry.body, answers, replaces },
    session,
    running: isRunning(workspace.repo, name),
  };
}

export async function waive(door: Door, input: { finding: string; also?: string[]; reason: string }) {
  const { name, session, finding, also } = await recordWaiver(
    await door.workspace(),
    [input.finding, ...(input.also ?? [])],
    input.reason,
  );
  return { json: { session: name, finding: findingJson(finding), also: also.map(findingJson) }, session };
}

/** `change` alters the plan's working copy at `path`. What the file holds when it returns is committed. */
export async function edit(door: Door, { change }: { change(path: string): Promise<void> }) {
  const { changed, path } = await editPlan(await door.workspace(), change);
  return { json: { changed, path }, session: (await door.view()).session };
}
