import { Command, Option } from "clipanion";
import { formatBytes } from "../base/limits.ts";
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
    const { json, notes, fitsArgument } = await this.bf.handoff({ task: this.task });
    this.reportVerbatim(json, json.brief);

    for (const warning of [...json.warnings, ...notes]) this.warn(warning);
    if (!fitsArgument && !this.json) {
      const size = formatBytes(Buffer.byteLength(json.brief));
      this.warn(`At ${size}, the brief is too long for one argument on Linux. Pipe it: \`bf handoff | claude -p\`.`);
    }
    if (!json.finalized) this.hint(`\`${this.spell("finalize")}\` settles the review.`);
  }
}
