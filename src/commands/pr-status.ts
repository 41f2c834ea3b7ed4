import { Command } from "clipanion";
import { pullStatus } from "../pr/status.ts";
import { pullStatusHint, pullStatusJson, pullStatusText } from "../ui/pr-status.ts";
import { ForgeCommand } from "./pr-base.ts";

export default class PrStatusCommand extends ForgeCommand {
  static usage = Command.Usage({
    details: `
      Reads the pull request live, and changes nothing: its state, the threads with no answer, and who approved which version of the plan. It works after the merge too.
    `,
    examples: [["Ask whether it is merged", "bf pr status --json | jq -r .pull.state"]],
  });

  protected async run(): Promise<void> {
    const view = await this.view();
    const status = await pullStatus(view.place, view, this.remote, this.context.signal);
    this.report(pullStatusJson(status), pullStatusText(status));
    const hint = pullStatusHint(status);
    if (hint) this.hint(hint);
  }
}
