import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { Command, Option } from "clipanion";
import { setUpDemo } from "../setup/demo/set-up.ts";
import { playTour, type StepOutput } from "../setup/demo/tour.ts";
import { jsonText, lines } from "../terminal/format.ts";
import { BfCommand } from "./base.ts";

const PACE_MS = 25;

export class DemoCommand extends BfCommand {
  static paths = [["demo"]];
  static usage = Command.Usage({
    details: `
      Takes a plan through \`ask\`, \`draft\`, \`finalize\`, \`handoff\`, \`verify\` and \`amend\` in a throwaway repository. The seats and the builder are scripted; the engine, the checks and the commits are the real ones. It calls no model and touches none of your repositories.
    `,
    examples: [["Watch the demo", "bf demo"]],
  });

  fast = Option.Boolean("--fast", false, { description: "Do not slow the replies to reading speed" });

  protected async run(): Promise<void> {
    const { screen, json } = this;
    const demo = await setUpDemo(this.context.env, screen.rich && !this.fast && !json ? PACE_MS : 0);
    const print = (...texts: string[]) => this.printText(lines(texts));
    const run = async (argv: string[], { head, isDocument }: StepOutput) => {
      const captured = head || (json && isDocument) ? new PassThrough() : undefined;
      const printed = captured && text(captured);
      const exit = await this.context.runCli(json ? [...argv, "--json"] : argv, {
        ...this.context,
        cwd: demo.dir,
        env: demo.env,
        agents: demo.agents,
        ...(captured && { stdout: captured, screen: undefined }),
      });
      captured?.end();
      if (printed) print(...(await printed).split("\n").slice(0, head));
      return exit;
    };
    const branch = await playTour(demo, { chalk: screen.chalk, print, run });
    if (json) screen.out(jsonText({ type: "demo", scripted: true, repository: demo.dir, branch }));
  }
}
