import { Command, Option } from "clipanion";
import { readInput } from "./input.ts";
import { SeatsCommand } from "./seats-command.ts";

const EXAMPLE = 'bf caucus "Outbox table or a message broker?"';

export default class CaucusCommand extends SeatsCommand {
  static usage = Command.Usage({
    details: `
      The seats take blind positions, then argue their disagreements for at most three rounds. The lead, else the first seat, writes the outcome, and the others confirm it or dissent. You see the progress, the outcome and any dissent.

      A caucus is quiet, not secret: every turn is committed, and \`bf log --all\` shows them. It needs two seats. If there is no session, it starts one.
    `,
    examples: [
      ["Have the seats settle a point", EXAMPLE],
      ["Read the topic from a file", "bf caucus --file topic.md"],
    ],
  });

  file = Option.String("--file", { description: "Read the topic from this file" });
  words = Option.Rest({ name: "topic" });

  protected async run(): Promise<number> {
    const { words, file, cwd } = this;
    const topic = await readInput(this.context, { what: "topic", words, file, cwd, example: EXAMPLE });
    return this.council(() => this.bf.caucus({ topic }));
  }
}
