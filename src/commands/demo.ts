import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { Command, Option } from "clipanion";
import { BfError, EXIT } from "../base/errors.ts";
import { demo } from "../setup/setup.ts";
import { foldToScreen } from "../terminal/fold.ts";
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

  protected async run(): Promise<number> {
    const { screen, json } = this;
    const { bold, yellow } = screen.chalk;
    const say = (...texts: string[]) => json || screen.out(foldToScreen(screen, lines(texts)));
    const paceMs = screen.rich && !this.fast && !json ? PACE_MS : 0;
    const { dir, env, agents, git, question, complaint, build, goThere } = await demo(this.options, { paceMs });
    const host = { ...this.context, env, agents, cwd: dir };
    const typed = (command: string) => say("", bold(`$ ${command}`));
    const narrate = (words: string) => say("", yellow(words));
    /** With `shown`, only so many lines are printed. In a stream of events, a command's document has no place. */
    const bf = async (
      step: string[],
      { exit = EXIT.done as number, shown = Number.POSITIVE_INFINITY, events = true } = {},
    ) => {
      const isCut = Number.isFinite(shown);
      typed(`bf ${step.map((word) => (word.includes(" ") ? `"${word}"` : word)).join(" ")}${isCut ? " | head" : ""}`);
      const kept = isCut || (json && !events) ? new PassThrough() : undefined;
      const printed = kept && text(kept);
      const streams = kept && { stdout: kept, screen: undefined };
      const ended = await this.context.runCli(json ? [...step, "--json"] : step, { ...host, ...streams });
      kept?.end();
      if (printed) say(...(await printed).split("\n").slice(0, shown));
      if (ended === exit) return;
      if (ended === EXIT.interrupted) throw new BfError("interrupted", "The demo was stopped.", { exit: ended });
      throw new BfError("demo-failed", `In the demo, bf ${step[0]} exited with ${ended}.`, {
        hint: "Try `bf doctor`.",
      });
    };

    say(yellow("This demo is scripted: no model is called. The engine and the commits are real."));
    await bf(["ask", "@all", question]);
    await bf(["draft"]);
    await bf(["finalize"]);
    const branch = await git("branch", "--list", "--format=%(refname:short)", "plan/*");
    typed(`git log --oneline ${branch}`);
    say(await git("log", "--oneline", `main..${branch}`));

    narrate("Say the team has approved it in `bf pr`, and it is squashed into main. A builder takes over.");
    await git("merge", "--quiet", "--squash", branch);
    await git("commit", "--quiet", "--message=Plan: Export orders in resumable chunks");
    await bf(["handoff"], { shown: 10, events: false });
    narrate("The scripted builder does T1. It ticks T2 too, without writing a line of it.");
    build(branch.slice("plan/".length));
    await git("commit", "--quiet", "--all", "--message=Fix the columns and read in chunks");
    await bf(["verify", "T1", "T2", "@claude", "--yes"], { exit: EXIT.failed, events: false });
    narrate("Sent back to T2, the builder finds that the plan itself is wrong.");
    await bf(["amend", complaint]);
    await bf(["tasks"], { events: false });

    if (json) screen.out(jsonText({ type: "demo", scripted: true, repository: dir, branch }));
    say("", "The scripted session is in a throwaway repository. Look around:", `  ${goThere}`);
    say("  bf show; bf show decisions; bf log; bf diff", 'Then, in a repository of your own: bf ask "your question"');
    return EXIT.done;
  }
}
