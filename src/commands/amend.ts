import { Command, Option } from "clipanion";
import { amend } from "../amend/amend.ts";
import { SeatsCommand } from "./base.ts";
import { readInput } from "./input.ts";

const EXAMPLE = 'amend "T5 is wrong: the driver has no cursors"';

export class AmendCommand extends SeatsCommand {
  static paths = [["amend"]];
  static usage = Command.Usage({
    details: `
      Has the plan changed and the change checked, before a merge or after. The lead edits the plan, and the reviewers check the change alone. A plan that was finalized is finalized again by their sign-off.

      Once building has begun, the lead is told what is built and which cited files have changed. Tasks that did not change, and depend on none that did, keep their ticks and evidence.

      It first fetches the default branch. If the plan is merged, it takes in what has changed there, and \`bf pr\` opens a new pull request. It pushes nothing, and leaves your checkout as it is.
    `,
    examples: [
      ["Ask for a change", 'bf amend "Make T5 mention the README too"'],
      ["Have a task mended", `bf ${EXAMPLE}`],
      ["Read what is wrong from a file", "bf amend --file report.md"],
    ],
  });

  files = Option.Array("--file", [], { description: "Read what is wrong from this file, or - for standard input" });
  words = Option.Rest({ name: "what is wrong" });

  protected async run(): Promise<number> {
    return this.runCouncil(amend, { text: await readInput(this, "report", EXAMPLE) });
  }
}
