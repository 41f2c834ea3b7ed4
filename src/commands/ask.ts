import { Command, Option } from "clipanion";
import { ask } from "../council/talk/ask.ts";
import { SeatsCommand } from "./base.ts";
import { budgetFrom, emptyInput, readMessage, splitSeats } from "./input.ts";

const EXAMPLE = 'ask @all "Should the export pipeline be streaming or batch?"';

export class AskCommand extends SeatsCommand {
  static paths = [["ask"]];
  static usage = Command.Usage({
    details: `
      Sends a message to the seats that it opens with, else to the last ones addressed. If there is no session, it starts one, named from the question.

      Several seats answer at once and blind. Then they hand each other the floor until they agree, need you, or spend the budget.

      Once there is a plan, a message may ask for a change, which the lead makes. \`bf amend\` also has it checked.

      On a terminal you can type while they talk: Enter sends the line as your next message, once the turn under way has ended. So does a \`bf ask\` from another terminal.
    `,
    examples: [
      ["Ask every seat", `bf ${EXAMPLE}`],
      ["Ask one seat, with no debate", 'bf ask @codex --turns 0 "Where are retries handled?"'],
      ["Attach an issue and a log", 'gh issue view 12 | bf ask "How should we fix this?" --file - --file crash.log'],
      ["Read the message from standard input", "cat notes.md | bf ask @all -"],
      ["Show a screenshot", 'bf ask --image error.png "What would cause this?"'],
    ],
  });

  files = Option.Array("--file", [], {
    description: "Attach this file, or - for standard input. With no message, it is the message",
  });
  images = Option.Array("--image", [], { description: "Show this image to the seats; it stays out of git" });
  serial = Option.Boolean("--serial", false, { description: "Let later seats read earlier answers" });
  turns = Option.String("--turns", { description: "The most bot-to-bot turns; 0 gives the direct answers only" });
  maxTokens = Option.String("--tokens", { description: "The most tokens of bot-to-bot replies" });
  words = Option.Rest({ name: "message" });

  override get takesTyping(): boolean {
    const readsTerminal = this.words.includes("-") || this.files.some((file) => /^(-$|\/dev\/)/.test(file));
    return !this.json && !readsTerminal;
  }

  protected async run(): Promise<number> {
    const budget = budgetFrom(this.turns, this.maxTokens);
    const firstText = this.words.findIndex((word) => word.trim() === "" || splitSeats(word).text !== "");
    const addressed = this.words.slice(0, firstText < 0 ? undefined : firstText);
    const words = this.words.slice(addressed.length);
    const { context, files, cwd } = this;
    const { text: input, attachments } = await readMessage({ context, words, files, cwd }, "message", EXAMPLE);
    // After seats given as arguments, the message is all text, even if it starts with an @.
    const { seats, text } =
      addressed.length > 0 ? { ...splitSeats(addressed.join(" ")), text: input } : splitSeats(input);
    if (text === "") throw emptyInput("message", EXAMPLE);
    return this.runCouncil(ask, { text, attachments, to: seats, serial: this.serial, budget, images: this.images });
  }
}
