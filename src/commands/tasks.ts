import { Command } from "clipanion";
import { nextInBuilding } from "../council/display/next.ts";
import { listTasks } from "../session/queries/tasks.ts";
import { taskLines, totalLine, unapprovedLine } from "../session/queries/tasks-text.ts";
import { lines } from "../terminal/format.ts";
import { BfCommand } from "./base.ts";

export class TasksCommand extends BfCommand {
  static paths = [["tasks"]];
  static usage = Command.Usage({
    details: `
      A task is \`todo\`, \`waiting\` on another, \`ticked\` (claimed), \`verified\` (its check passes, and fails without the work), \`passing\` with no such proof, \`changed\` since either, \`reviewed\` by a seat only, \`failed\`, or \`stale\` because the plan has changed since it was checked. This runs nothing: \`bf verify\` gathers the evidence.
    `,
    examples: [
      ["List the failed tasks in a script", `bf tasks --json | jq -r '.tasks[] | select(.state == "failed").id'`],
    ],
  });

  protected async run(): Promise<void> {
    const { json, summary } = await this.call(listTasks);
    this.report(json, lines([...taskLines(this.screen, json.tasks), totalLine(summary)]));
    if (json.unapproved.length > 0) this.warn(unapprovedLine(json.unapproved));
    this.hint(nextInBuilding(summary));
  }
}
