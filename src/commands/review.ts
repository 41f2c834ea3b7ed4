import { Command, Option } from "clipanion";
import { BfCommand } from "./base.ts";

export default class ReviewCommand extends BfCommand {
  static usage = Command.Usage({
    details: `
      The seats that did not write the plan review it as it stands; with no other seat, its author does, in a fresh chat. A seat that has reviewed before checks the answers to its findings and what has changed. The plan is not revised.

      A cold review runs in a fresh chat that sees only the plan, your own words and the repository.
    `,
    examples: [
      ["Have a hand edit reviewed", "bf review"],
      ["Get a reading that the debate has not shaped", "bf review @codex --cold"],
    ],
  });

  cold = Option.Boolean("--cold", false, { description: "Review in a fresh chat, without the debate or findings" });
  seats = Option.Rest({ name: "@seat" });

  protected run(): Promise<number> {
    return this.council(() => this.bf.review({ seats: this.seats, cold: this.cold }));
  }
}
