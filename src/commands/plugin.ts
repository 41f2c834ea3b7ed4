import { Command, Option } from "clipanion";
import { EXIT, usageError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { bareName } from "../base/text.ts";
import { installPlugin, removePlugin } from "../setup/plugin/install.ts";
import { INSTALLED_HINT, installedText, removedText } from "../setup/plugin/text.ts";
import { BfCommand } from "./base.ts";

export class PluginCommand extends BfCommand {
  static paths = [["plugin"]];
  static usage = Command.Usage({
    details: `
      Gives Claude Code and Codex the council's tools, a skill, and a review of plan mode's plans, and says what it changed. That review stays off until your own config says \`plan_review: true\`.
    `,
    examples: [
      ["Set it up in both CLIs", "bf plugin install"],
      ["Take it out of one", "bf plugin remove codex"],
    ],
  });

  words = Option.Rest({ name: "install|remove, CLI" });

  protected async run(): Promise<number> {
    const [action, ...agents] = this.words.map(bareName);
    if (action !== "install" && action !== "remove") {
      const hint = `Run ${bf("plugin install")} or ${bf("plugin remove")}.`;
      throw usageError("usage", "Say what to do with the plugin.", hint);
    }
    if (action === "remove") {
      const json = await removePlugin({ ...this.options, agents });
      this.report(json, removedText(json));
      return exitCodeOf(json);
    }
    const json = await installPlugin({ ...this.options, agents });
    this.report(json, installedText(json));
    if (exitCodeOf(json) === EXIT.done) this.hint(INSTALLED_HINT);
    return exitCodeOf(json);
  }
}

function exitCodeOf({ changes }: { changes: { state: string }[] }): number {
  return changes.some(({ state }) => state === "failed") ? EXIT.failed : EXIT.done;
}
