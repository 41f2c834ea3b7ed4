import { Command } from "clipanion";
import { nextLine } from "../council/display/next.ts";
import { edit } from "../session/changes/edit.ts";
import { openEditor } from "../terminal/programs.ts";
import { BfCommand } from "./base.ts";

export class EditCommand extends BfCommand {
  static paths = [["edit"]];
  static usage = Command.Usage({
    details: `
      Opens the plan's working copy in the editor that git uses, and commits it when the editor closes. You can also edit that file at any time: the next command that writes commits it.
    `,
    examples: [["Edit the plan", "bf edit"]],
  });

  protected async run(): Promise<void> {
    const { json, session } = await this.call((context) =>
      edit(context, { change: (path) => openEditor(this.screen, context.repo, path) }),
    );
    this.report(json, json.changed ? "" : "The plan is unchanged.\n");
    if (json.changed) this.hint(nextLine({ session }));
  }
}
