import { Command } from "clipanion";
import { finalize } from "../council/planning/finalize.ts";
import { SeatsCommand } from "./base.ts";

export class FinalizeCommand extends SeatsCommand {
  static paths = [["finalize"]];
  static usage = Command.Usage({
    details: `
      The lead answers what is still unanswered, and the reviewers check a revision that they have not seen. Then one commit adds \`checkpoint.md\` and \`transcript.md\`, which code renders with no model call.

      It refuses, with exit code 1, while a blocker is neither closed nor waived.
    `,
    examples: [["Finalize the plan", "bf finalize"]],
  });

  protected run(): Promise<number> {
    return this.runCouncil(finalize);
  }
}
