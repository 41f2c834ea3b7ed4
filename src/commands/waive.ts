import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { nextAfterFindings } from "../ui/next.ts";
import { BfCommand } from "./base.ts";
import { readInput, strayLabel } from "./input.ts";

const EXAMPLE = 'bf waive F3 "One region is enough until launch"';

export default class WaiveCommand extends BfCommand {
  static usage = Command.Usage({
    details: `
      A waived finding no longer stops \`bf finalize\` or fails \`bf check\`. It stays in \`decisions.md\` and in the builder's brief, with your reason and the objection in its own words. No model is called.
    `,
    examples: [["Overrule a finding", EXAMPLE]],
  });

  file = Option.String("--file", { description: "Read the reason from this file" });
  finding = Option.String({ name: "finding" });
  words = Option.Rest({ name: "reason" });

  protected async run(): Promise<void> {
    const { words, file, cwd } = this;
    const second = strayLabel(words[0] === "and" ? words.slice(1) : words);
    if (second?.startsWith("F")) {
      const hint = `Waive ${second} on its own. If the reason starts with "${second}", put all of it in quotes.`;
      throw usageError("usage", "A waiver is for one finding. Nothing was changed.", hint);
    }
    const reason = await readInput(this.context, { what: "reason", words, file, cwd, example: EXAMPLE });
    const { json, session } = await this.bf.waive({ finding: this.finding, reason });
    const { id, severity, title } = json.finding;
    this.report(json, `Waived ${id} (${severity}): ${oneLine(title)}\n`);
    this.hint(nextAfterFindings(this.spell, session));
  }
}
