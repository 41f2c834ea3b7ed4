import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { handoff } from "../handoff/handoff.ts";
import { handoffHint, handoffWarnings } from "../handoff/text.ts";
import { BfCommand } from "./base.ts";

export class HandoffCommand extends BfCommand {
  static paths = [["handoff"]];
  static usage = Command.Usage({
    details: `
      The brief holds the plan, your rulings, the council's decisions, accepted risks, drift, and the next task to build: a failed one, with its failure, else the first whose dependencies are done. It says how to verify the work, and how to report that the plan is wrong. It calls no model, and works after the merge too.

      If the plan is not finalized, the brief says so, and so does a warning.
    `,
    examples: [
      ["Build the next task with Claude Code", 'claude "$(bf handoff)"'],
      ["Build two tasks with Codex", "bf handoff T3 T4 | codex exec --sandbox workspace-write -"],
    ],
  });

  task = Option.Array("--task", [], { description: "Hand over this task, such as T3, instead of the next" });
  all = Option.Boolean("--all", false, { description: "Hand over every task that is not built" });
  tasks = Option.Rest({ name: "task" });

  protected async run(): Promise<void> {
    const tasks = [...this.task, ...this.tasks];
    if (this.all && tasks.length > 0) throw usageError("usage", "--all takes no task.", "Name tasks, or pass --all.");
    const result = await this.call(handoff, { tasks, all: this.all });
    this.reportVerbatim(result.json, result.json.brief);
    for (const warning of handoffWarnings(result, { isPrinted: !this.json })) this.warn(warning);
    this.hint(handoffHint(result));
  }
}
