import { Command, Option } from "clipanion";
import { pullComments } from "../pr/pull.ts";
import { intakeHint, intakeJson, intakeText } from "../ui/pr.ts";
import { ForgeCommand } from "./pr-base.ts";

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
    const { remote, dryRun, admit } = this;
    const intake = await pullComments(await this.workspace(), { remote, dryRun, admit });
    this.report(intakeJson(intake, dryRun), intakeText(intake));
    this.hint(intakeHint(intake, dryRun));
  }
}
