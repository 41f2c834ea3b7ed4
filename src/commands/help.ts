import { Command, Option } from "clipanion";
import { fold } from "../terminal/fold.ts";
import { allCommands, helpText, roomHelp } from "../terminal/help.ts";
import { terminalWidth } from "../terminal/screen.ts";
import { BfCommand } from "./base.ts";
import { findCommandFamily } from "./lookup.ts";
import { manualOf } from "./parse.ts";

export class HelpCommand extends BfCommand {
  static paths = [["help"]];
  static usage = Command.Usage({
    examples: [
      ["List every command", "bf help"],
      ["Read about one command", "bf help draft"],
    ],
  });

  words = Option.Rest({ name: "command" });

  protected async run(): Promise<void> {
    const { screen, verbs } = this.context;
    const [first] = this.words;
    if (first === undefined) {
      const text = screen.slashCommands ? roomHelp(screen, verbs) : fold(allCommands(verbs), terminalWidth(screen));
      return this.report({ commands: this.json ? await manualOf(verbs) : [] }, text);
    }
    const family = findCommandFamily(verbs, first);
    const exact = family.filter(({ name }) => this.words.length > 1 && name === this.words.join(" "));
    const commands = await manualOf(exact.length > 0 ? exact : family);
    this.reportVerbatim({ commands }, commands.map((command) => helpText(screen, command)).join("\n"));
  }
}
