import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { commandLine } from "../base/hints.ts";
import { nextInNewSession } from "../council/display/next.ts";
import { fork } from "../session/changes/fork.ts";
import { BfCommand } from "./base.ts";

export class ForkCommand extends BfCommand {
  static paths = [["fork"]];
  static usage = Command.Usage({
    details: `
      Starts a new session with a copy of this one up to and including a turn, as \`bf log\` numbers them, or as a commit has it. With neither, it copies all of it. The fork becomes current, and its seats are briefed from the copy alone.

      A fork has its own branch and folder, so both sessions can be merged without a clash.
    `,
    examples: [
      ["Try another direction from turn 4", 'bf fork 4 "Batch after all"'],
      ["Fork from a commit", "bf fork plan/export-pipeline~3"],
      ["Fork from here, with a title that looks like a turn", 'bf fork --title "2027"'],
    ],
  });

  turn = Option.String("--turn", { description: "Fork at this turn's number or id" });
  commit = Option.String("--commit", { description: "Fork at this commit" });
  title = Option.String("--title", { description: "The fork's title" });
  words = Option.Rest({ name: "turn|commit, title" });

  protected async run(): Promise<void> {
    const { turn, commit, title, words } = this;
    if (turn !== undefined && commit !== undefined) {
      throw usageError("usage", "A fork has one starting point.", "Give --turn or --commit, not both.");
    }
    const { json, session } = await this.call(fork, { turn, commit, title, words });
    const { from } = json;
    this.report(json, `Forked ${from.session} at turn ${from.turn} as ${json.session}.\n`);
    this.hint(`To go back: ${commandLine(`resume ${from.session}`)}\n${nextInNewSession(session)}`);
  }
}
