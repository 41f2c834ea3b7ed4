import { Command, Option } from "clipanion";
import { caucus } from "../council/caucus/caucus.ts";
import { SeatsCommand } from "./base.ts";
import { readMessage } from "./input.ts";

const EXAMPLE = 'caucus "Outbox table or a message broker?"';

export class CaucusCommand extends SeatsCommand {
  static paths = [["caucus"]];
  static usage = Command.Usage({
    details: `
      The seats take blind positions, then argue their disagreements for at most three rounds. The lead, else the first seat, writes the outcome, and the others confirm it or dissent. You see the progress, the outcome and any dissent.

      A caucus is quiet, not secret: every turn is committed, and \`bf log --all\` shows them. It needs two seats. If there is no session, it starts one.
    `,
    examples: [
      ["Have the seats settle a point", `bf ${EXAMPLE}`],
      ["Read the topic from a file", "bf caucus --file topic.md"],
    ],
  });

  files = Option.Array("--file", [], {
    description: "Attach this file, or - for standard input. With no topic, it is the topic",
  });
  words = Option.Rest({ name: "topic" });

  protected async run(): Promise<number> {
    const { text, attachments } = await readMessage(this, "topic", EXAMPLE);
    return this.runCouncil(caucus, text, attachments);
  }
}
