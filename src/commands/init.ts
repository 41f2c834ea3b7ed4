import { Command, Option } from "clipanion";
import { formatPath } from "../base/paths.ts";
import { nextLine } from "../council/display/next.ts";
import { init } from "../setup/setup.ts";
import { lines } from "../terminal/format.ts";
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
    const listed = json.files.map(
      ({ path, created }) => `${created ? "Created" : "Kept   "} ${formatPath(this.context.cwd, path)}`,
    );
    this.report(json, lines(listed));
    this.hint(`Edit what you like. ${nextLine({})}`);
  }
}
