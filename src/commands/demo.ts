import { Command, Option } from "clipanion";
import { EXIT } from "../base/errors.ts";
import { fitted } from "../ui/fold.ts";
import { jsonText, lines } from "../ui/format.ts";
import { BfCommand } from "./base.ts";

const PACE_MS = 25;

export default class DemoCommand extends BfCommand {
  static usage = Command.Usage({
    details: `
      Runs \`ask\`, \`draft\` and \`finalize\` in a throwaway repository. The seats' words are scripted; the engine and the commits are the real ones. It calls no model and touches none of your repositories.
    `,
    examples: [["Watch the demo", "bf demo"]],
  });

  fast = Option.Boolean("--fast", false, { description: "Do not slow the replies to reading speed" });

  protected async run(): Promise<number> {
    const { screen, json } = this;
    const { bold, yellow } = screen.chalk;
    const say = (...texts: string[]) => json || screen.out(fitted(screen, lines(texts)));
    const paceMs = screen.rich && !this.fast && !json ? PACE_MS : 0;
    const { dir, env, agents, git, question, goThere } = await this.bf.demo({ paceMs });
    say(yellow("This demo is scripted: no model is called. The engine and the commits are real."));

    const host = { ...this.context, env, agents, cwd: dir };
    for (const step of [["ask", "@all", question], ["draft"], ["finalize"]]) {
      say("", bold(`$ bf ${step.map((word) => (word.includes(" ") ? `"${word}"` : word)).join(" ")}`));
      const exit = await this.context.runCli(json ? [...step, "--json"] : step, host);
      if (exit !== EXIT.done) return exit;
    }

    const branch = await git("branch", "--list", "--format=%(refname:short)", "plan/*");
    if (json) screen.out(jsonText({ type: "demo", scripted: true, repository: dir, branch }));
    say("", bold(`$ git log --oneline ${branch}`), await git("log", "--oneline", `main..${branch}`));
    say("", "The scripted session is in a throwaway repository. Look around:", `  ${goThere}`);
    say("  bf show; bf show checkpoint; bf log; bf diff", 'Then, in a repository of your own: bf ask "your question"');
    return EXIT.done;
  }
}
