import { Command } from "clipanion";
import { editPlan } from "../session/edit.ts";
import { openEditor } from "../ui/programs.ts";
import { BfCommand } from "./base.ts";

export default class EditCommand extends BfCommand {
  static usage = Command.Usage({
    details: `
      Opens the plan's working copy in the editor that git uses, and commits it when the editor closes. You can also edit that file at any time: the next command that writes commits it.
    `,
    examples: [["Edit the plan", "bf edit"]],
  });

  protected async run(): Promise<void> {
    const workspace = await this.workspace();
    const { changed, path } = await editPlan(workspace, (file) => openEditor(this.screen, workspace.repo, file));
    this.report({ changed, path }, changed ? "" : "The plan is unchanged.\n");
    if (changed) this.hint("Next: bf review to have it checked, or bf finalize");
  }
}
