import { Command, Option } from "clipanion";
import { oneLine } from "../base/text.ts";
import { waive } from "../council/verbs/waive.ts";
import { findingJson, findingsHint } from "../ui/findings.ts";
import { BfCommand } from "./base.ts";
import { readInput } from "./input.ts";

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
    const reason = await readInput(this.context, { what: "reason", words, file, cwd, example: EXAMPLE });
    const { name, session, finding } = await waive(await this.workspace(), this.finding, reason);
    this.report(
      { session: name, finding: findingJson(finding) },
      `Waived ${finding.label} (${finding.severity}): ${oneLine(finding.title)}\n`,
    );
    this.hint(findingsHint(session));
  }
}
