import { Command } from "clipanion";
import { prStatus } from "../pr/json.ts";
import { pullStatusHint, pullStatusText } from "../pr/status-text.ts";
import { ForgeCommand } from "./forge-command.ts";

export default class PrStatusCommand extends ForgeCommand {
  static usage = Command.Usage({
    details: `
      Reads the pull request live, and changes nothing: its state, the threads with no answer, and who approved which version of the plan. It works after the merge too.
    `,
    examples: [["Ask whether it is merged", "bf pr status --json | jq -r .pull.state"]],
  });

  protected async run(): Promise<void> {
    const { json, status } = await this.call(prStatus, { remote: this.remote, repo: this.repo });
    this.report(json, pullStatusText(status));
    this.hint(pullStatusHint(this.spell, status));
  }
}
