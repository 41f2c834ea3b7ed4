import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { commandLine } from "../base/hints.ts";
import { retry } from "../council/retry.ts";
import { SeatsCommand } from "./base.ts";
import { readInput, splitSeats } from "./input.ts";

const EXAMPLE = 'retry @codex "Leave the schema as it is"';

export class RetryCommand extends SeatsCommand {
  static paths = [["retry"]];
  static usage = Command.Usage({
    details: `
      Asks a seat again for its last answer, or the seat that spoke last. The old answer is discarded, with its findings and votes and any revision that it led to, and no seat remembers it. The other seats' answers stay, and the work goes on from the new one.

      If no new answer comes, nothing changes. \`bf undo\` brings the old one back.
    `,
    examples: [
      ["Ask again", "bf retry"],
      ["Ask one seat again, with a note", `bf ${EXAMPLE}`],
    ],
  });

  words = Option.Rest({ name: "note" });

  protected async run(): Promise<number> {
    const { seats, text } = splitSeats(this.words.join(" "));
    if (seats.length > 1)
      throw usageError("usage", "Retry one seat at a time.", `For example: ${commandLine(EXAMPLE)}`);
    const input = { context: this.context, words: [text], files: [], cwd: this.cwd };
    const note = text.trim() === "" ? "" : await readInput(input, "note", EXAMPLE);
    return this.runCouncil(retry, { seat: seats[0], note });
  }
}
