import { Command } from "clipanion";
import { tolerate } from "../base/errors.ts";
import { nextInBuilding, nextLine, situationOf } from "../council/display/next.ts";
import { firstSteps, statusText } from "../council/display/status.ts";
import { NO_SESSION, readStatus } from "../council/status.ts";
import { totalLine } from "../session/queries/tasks-text.ts";
import { BfCommand } from "./base.ts";

export class StatusCommand extends BfCommand {
  static paths = [["status"]];
  static usage = Command.Usage({
    details: `
      Shows where the session stands, and for each seat its tokens, its cost where the CLI reports one, and how much of its context it has used. A bare \`bf\` does the same.
    `,
    examples: [["Read the lead in a script", "bf status --json | jq -r .lead"]],
  });

  protected async run(): Promise<void> {
    const status = await this.call(readStatus).catch(this.context.bare ? tolerate("not-a-repository") : undefined);
    if (status?.session) {
      const { json, session } = status;
      this.report(json, statusText(this.screen, this.context.cwd, json, session));
      return this.hint(`\n${nextLine({ ...situationOf(json, session), questionsShown: true })}`);
    }
    const tasks = status?.json.tasks;
    if (tasks) {
      this.report(status.json, `There is no current session. This checkout holds a plan.\n${totalLine(tasks)}\n`);
      return this.hint(`\n${nextInBuilding(tasks)}`);
    }
    const where = status
      ? "There is no current session."
      : "Botference plans inside a git repository, and this is none.";
    this.report(NO_SESSION, `${where}\n`);
    this.hint(firstSteps(status?.holdsPlans));
  }
}
