import { Command, Option } from "clipanion";
import { continueWork } from "../verify/verify.ts";
import { SeatsCommand } from "./base.ts";
import { budgetFrom } from "./input.ts";

export class ContinueCommand extends SeatsCommand {
  static paths = [["continue"]];
  static usage = Command.Usage({
    details: `
      Takes up a failed or interrupted turn, or half a draft. After a spent budget, it grants a fresh one. After a seat has paused for you, it tells that seat to go on with what it has.
    `,
    examples: [
      ["Go on", "bf continue"],
      ["Allow two more turns", "bf continue --turns 2"],
    ],
  });

  turns = Option.String("--turns", { description: "The most bot-to-bot turns in the fresh budget" });
  maxTokens = Option.String("--tokens", { description: "The most tokens in the fresh budget" });

  override get takesTyping(): boolean {
    return !this.json;
  }

  protected run(): Promise<number> {
    const budget = budgetFrom(this.turns, this.maxTokens);
    return this.runCouncil(continueWork, budget);
  }
}
