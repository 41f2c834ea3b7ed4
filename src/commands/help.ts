import { Command, Option } from "clipanion";
import { roomOn } from "../ui/fold.ts";
import { helpText } from "../ui/help.ts";
import { BfCommand } from "./base.ts";
import { verbsNamed } from "./cli.ts";
import { manualOf } from "./manual.ts";
import { overview } from "./overview.ts";
import { VERBS } from "./table.ts";

export default class HelpCommand extends BfCommand {
  static usage = Command.Usage({ examples: [["Read about one command", "bf help draft"]] });

  words = Option.Rest({ name: "command" });

  protected async run(): Promise<void> {
    const [first] = this.words;
    if (first === undefined) {
      return this.report({ commands: this.json ? await manualOf(VERBS) : [] }, overview(roomOn(this.screen)));
    }
    const family = await verbsNamed(first);
    const exact = family.filter(({ name }) => this.words.length > 1 && name === this.words.join(" "));
    const commands = await manualOf(exact.length > 0 ? exact : family);
    this.report({ commands }, commands.map((command) => helpText(this.screen, command)).join("\n"));
  }
}
