import { Command, Option } from "clipanion";
import { whyHint, whyText } from "../why/text.ts";
import { why } from "../why/why.ts";
import { BfCommand } from "./base.ts";

export class WhyCommand extends BfCommand {
  static paths = [["why"]];
  static usage = Command.Usage({
    details: `
      Searches every session of this repository for the rulings, decisions, rejected options, findings and tasks that bear on a file, a folder or some words. It follows renames, and calls no model.

      With a line, it names the task that wrote it, where \`bf verify\` left evidence of that.
    `,
    examples: [
      ["What was decided about a file", "bf why src/export.ts"],
      ["Which task wrote a line, and why", "bf why src/export.ts:12"],
      ["What was decided on a subject", "bf why retry budget"],
    ],
  });

  all = Option.Boolean("--all", false, { description: "List every record, not only the first 20" });
  words = Option.Rest({ name: "path or words" });

  protected async run(): Promise<void> {
    const limit = this.all ? Number.POSITIVE_INFINITY : undefined;
    const { json } = await this.call(why, { query: this.words.join(" "), limit });
    await this.reportLong(json, () => whyText(this.screen, json));
    this.hint(whyHint(json));
  }
}
