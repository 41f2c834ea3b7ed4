import { Command, Option } from "clipanion";
import { draft } from "../council/planning/draft.ts";
import { SeatsCommand } from "./base.ts";
import { wholeNumber } from "./input.ts";

export class DraftCommand extends SeatsCommand {
  static paths = [["draft"]];
  static usage = Command.Usage({
    details: `
      The lead writes the plan. In each round the other seats review it and the lead revises it; a sign-off ends the rounds early. There are 2 rounds unless the config says otherwise.

      If there is a plan already, the lead revises it, hand edits included. To ask for one change, use \`bf amend\`. With no lead, the seat with the only vote writes, else the first seat.
    `,
    examples: [
      ["Draft from the discussion so far", "bf draft"],
      ["Draft with no review", "bf draft 0"],
    ],
  });

  rounds = Option.String({ required: false });

  protected run(): Promise<number> {
    const rounds = wholeNumber("The number of rounds", this.rounds, { max: 100 });
    return this.runCouncil(draft, rounds);
  }
}
