import { Command, Option } from "clipanion";
import { init, initHint, initText } from "../setup/init.ts";
import { BfCommand } from "./base.ts";

export class InitCommand extends BfCommand {
  static paths = [["init"]];
  static usage = Command.Usage({
    details: "`bf` works without it. It overwrites nothing and commits nothing: commit the files to share them.",
    examples: [
      ["Copy the commented config", "bf init"],
      ["Copy the prompts and the plan's outline too", "bf init --prompts"],
    ],
  });

  prompts = Option.Boolean("--prompts", false, { description: "Copy the prompts and the outline, to customise them" });

  protected async run(): Promise<void> {
    const { json } = await init(this.options, { prompts: this.prompts });
    this.report(json, initText(this.context.cwd, json));
    this.hint(initHint());
  }
}
