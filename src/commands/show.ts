import { Command, Option } from "clipanion";
import { bf } from "../base/hints.ts";
import { pageNamed, show } from "../session/queries/show.ts";
import { hasBuildingBegun, totalLine } from "../session/queries/tasks-text.ts";
import { markdownForScreen } from "../terminal/markdown.ts";
import { BfCommand } from "./base.ts";

export class ShowCommand extends BfCommand {
  static paths = [["show"]];
  static usage = Command.Usage({
    details: `
      The pages are \`plan\` (the default), \`checkpoint\`, \`decisions\` and \`transcript\`. A task's id gives that task, and a number from \`bf log\` gives that turn whole. A terminal gets them rendered, and a pipe gets the Markdown itself.
    `,
    examples: [
      ["Read the plan", "bf show"],
      ["Read one task", "bf show T4"],
      ["Read turn 7, with its attachments and findings", "bf show 7"],
      ["Save the checkpoint", "bf show checkpoint > checkpoint.md"],
    ],
  });

  page = Option.String({ required: false });

  protected async run(): Promise<void> {
    // A mistyped page is a usage error, also outside a repository.
    pageNamed(this.page);
    const { json, uncommittedEdit, staleCheckpoint } = await this.call(show, { page: this.page });
    await this.reportLong(json, () => markdownForScreen(this.screen, json.text));
    if (json.tasks && hasBuildingBegun(json.tasks)) this.hint(totalLine(json.tasks));
    if (uncommittedEdit) {
      this.hint("The working copy has edits that this does not show. The next command that writes commits them.");
    }
    if (staleCheckpoint) {
      this.hint(`The plan has changed since this checkpoint. ${bf("finalize")} writes a new one.`);
    }
  }
}
