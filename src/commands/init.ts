import { Command, Option } from "clipanion";
import { copyTemplates } from "../config/templates.ts";
import { formatPath, lines } from "../ui/format.ts";
import { BfCommand } from "./base.ts";

export default class InitCommand extends BfCommand {
  static usage = Command.Usage({
    details: "`bf` works without it. It overwrites nothing and commits nothing: commit the files to share them.",
    examples: [
      ["Copy the commented config", "bf init"],
      ["Copy the prompts and the plan's outline too", "bf init --prompts"],
    ],
  });

  prompts = Option.Boolean("--prompts", false, { description: "Copy the prompts and the outline, to customise them" });

  protected async run(): Promise<void> {
    const { root } = await this.repository();
    const files = copyTemplates({ root, packageRoot: this.context.packageRoot }, { prompts: this.prompts });
    const listed = files.map(
      ({ path, created }) => `${created ? "Created" : "Kept   "} ${formatPath(this.context.cwd, path)}`,
    );
    this.report({ files }, lines(listed));
    this.hint('Next: edit what you like, then bf ask "your question"');
  }
}
