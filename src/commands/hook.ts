import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { HOOKS, runHook } from "../mcp/hook.ts";
import { BfCommand } from "./base.ts";

export class HookCommand extends BfCommand {
  static paths = [["hook"]];
  static usage = Command.Usage({
    details: `
      The plugin's hooks run this, with their JSON on standard input. \`plan\` has plan mode's plan reviewed, if your own config says \`plan_review: true\`. \`chat\` tells the server which chat is calling, and from which folder.
    `,
    examples: [["Review the plan that a saved payload names", "bf hook plan < payload.json"]],
  });

  name = Option.String({ name: "hook" });

  protected async run(): Promise<void> {
    const name = HOOKS.find((known) => known === this.name);
    if (!name) throw usageError("usage", "There is no such hook.", `Choose ${HOOKS.join(" or ")}.`);
    this.screen.out(await runHook(name, this.context.stdin, { ...this.options, wanted: undefined }));
  }
}
