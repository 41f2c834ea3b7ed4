import { relative } from "node:path";
import { Command, Option } from "clipanion";
import { formatBytes } from "../base/limits.ts";
import { harmless } from "../base/text.ts";
import { briefOf, MAX_ARGUMENT } from "../check/brief.ts";
import { type WorkOrder, workOrderFor } from "../check/work-order.ts";
import { standingRulings } from "../transcript/standing.ts";
import { findingJson } from "../ui/findings.ts";
import { BfCommand } from "./base.ts";

export default class HandoffCommand extends BfCommand {
  static usage = Command.Usage({
    details: `
      The brief holds the plan, your rulings, the council's decisions, accepted risks, drift, and the first unticked task whose dependencies are done. Tick that task and run it again for the next. It calls no model, and works after the merge too.

      If the plan is not finalized, the brief says so, and so does a warning.
    `,
    examples: [
      ["Build the next task with Claude Code", 'claude "$(bf handoff)"'],
      ["Build one task with Codex", "bf handoff --task T3 | codex exec --sandbox workspace-write -"],
    ],
  });

  task = Option.String("--task", { description: "Hand over this task, such as T3, instead of the next" });

  protected async run(): Promise<void> {
    const found = await workOrderFor(await this.place(), this.task);
    const brief = briefOf(found);
    this.report(documentOf(found, brief), brief);

    const warnings = [...found.cautions, ...found.notes];
    const size = Buffer.byteLength(brief);
    if (size > MAX_ARGUMENT && !this.json) {
      warnings.push(
        `At ${formatBytes(size)}, the brief is too long for one argument on Linux. Pipe it: \`bf handoff | claude -p\`.`,
      );
    }
    for (const warning of warnings)
      this.screen.note(`${this.screen.noteChalk.yellow("warning:")} ${harmless(warning)}`);
    if (!found.finalized) this.hint("`bf finalize` settles the review.");
  }
}

/** The fields are a promise; see docs/record.md. */
function documentOf(
  { name, session, finalized, cautions, task, plan, text, root, path, problems }: WorkOrder,
  brief: string,
): object {
  const taskJson = ({ id, title, done, verify, depends, source }: NonNullable<typeof task>) => ({
    id,
    title,
    done,
    verify: verify ?? null,
    depends,
    text: source,
  });
  return {
    session: name,
    title: session.title,
    finalized,
    warnings: cautions,
    task: task ? taskJson(task) : null,
    tasks: plan.tasks.map(taskJson),
    file: relative(root, path),
    plan: text,
    rulings: standingRulings(session).map(({ label, entry }) => ({ id: label, text: entry.body })),
    decisions: session.decisions.map(({ choice, why, rejected }) => ({
      choice,
      why: why ?? null,
      rejected: rejected ?? [],
    })),
    findings: session.findings.map(findingJson),
    drift: problems.flatMap(({ drift }) => drift ?? []),
    brief,
  };
}
