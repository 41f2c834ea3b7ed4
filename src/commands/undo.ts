import { Command } from "clipanion";
import { commandLine } from "../base/hints.ts";
import { undoneText } from "../session/changes/recap.ts";
import { undo } from "../session/changes/undo.ts";
import { BfCommand } from "./base.ts";

export class UndoCommand extends BfCommand {
  static paths = [["undo"]];
  static usage = Command.Usage({
    details: `
      Takes back your own last message or command and the turns that followed it, with one new entry. The plan goes back in the same commit, and the seats forget what was taken back. Run it again to go further back.

      A teammate's turns and changes to the plan stay, and so do reviewers' comments. What you take back before it is pushed stays on this clone: the branch is rebuilt without it, and renamed if its name came from it. What is already pushed remains in the remote's history.
    `,
    examples: [["Take back the last thread", "bf undo"]],
  });

  protected async run(): Promise<void> {
    const { json, undone } = await this.call(undo);
    this.report(json, undoneText(this.screen, undone));
    this.hint(`To get it back, as a new session: ${commandLine(`fork --commit ${json.before.slice(0, 10)}`)}`);
  }
}
