import { Command, Option } from "clipanion";
import { prPull } from "../pr/json.ts";
import { intakeHint, intakeText } from "../pr/text.ts";
import { ForgeCommand } from "./forge-command.ts";

export default class PrPullCommand extends ForgeCommand {
  static usage = Command.Usage({
    details: `
      Merges reviewers' commits and accepted suggestions, and makes each comment a finding that the lead answers in \`bf draft\`. Those of a review that requests changes stop \`bf finalize\` until they are answered or waived. Pulling again adds only what has changed.

      Comments reach a model that can read your repository, so only those of people with write access come in. The others, and bots, are counted. \`--admit\` lasts for this session on this machine.
    `,
    examples: [
      ["Bring in the review", "bf pr pull"],
      ["Let in someone with no write access", "bf pr pull --admit <login>"],
    ],
  });

  admit = Option.Array("--admit", [], { description: "Take this login's comments too; may be repeated" });
  dryRun = Option.Boolean("--dry-run", false, { description: "List the comments, and commit nothing" });

  protected async run(): Promise<void> {
    const { remote, repo, dryRun, admit } = this;
    const { json, intake } = await this.call(prPull, { remote, repo, dryRun, admit });
    this.report(json, intakeText(json));
    this.hint(intakeHint(this.spell, intake, dryRun));
  }
}
