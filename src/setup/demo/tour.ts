// The steps of `bf demo`, and what is said between them.

import type { ChalkInstance } from "chalk";
import { BfError, EXIT } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { shellWord } from "../../base/text.ts";
import { COMPLAINT, QUESTION } from "./script.ts";
import { buildBadly, type Demo } from "./set-up.ts";

/** How one step's output is shown. */
export interface StepOutput {
  /** Only this many lines are printed, as `| head` would. */
  head?: number;
  /** With `--json` the command prints one document, which has no place among the demo's events. */
  isDocument?: boolean;
}

/** What the `demo` command lends the tour. */
interface TourOutput {
  chalk: ChalkInstance;
  print(...lines: string[]): void;
  /** Runs a command of bf's in the demo's repository, and returns its exit code. */
  run(argv: string[], output: StepOutput): Promise<number>;
}

/** Returns the session's branch. */
export async function playTour({ dir, git }: Demo, { chalk, print, run }: TourOutput): Promise<string> {
  const showTyped = (command: string) => print("", chalk.bold(`$ ${command}`));
  const narrate = (words: string) => print("", chalk.yellow(words));
  async function step(argv: string[], output: StepOutput = {}, expected: number = EXIT.done): Promise<void> {
    const words = argv.map((word) => (word.includes(" ") ? `"${word}"` : word));
    showTyped(`bf ${words.join(" ")}${output.head ? " | head" : ""}`);
    const exit = await run(argv, output);
    if (exit === expected) return;
    if (exit === EXIT.interrupted) throw new BfError("interrupted", "The demo was stopped.", { exit });
    throw new BfError("demo-failed", `In the demo, bf ${argv[0]} exited with ${exit}.`, {
      hint: `Try ${bf("doctor")}.`,
    });
  }

  print(chalk.yellow("This demo is scripted: no model is called. The engine and the commits are real."));
  await step(["ask", "@all", QUESTION]);
  await step(["draft"]);
  await step(["finalize"]);
  const branch = await git("branch", "--list", "--format=%(refname:short)", "plan/*");
  showTyped(`git log --oneline ${branch}`);
  print(await git("log", "--oneline", `main..${branch}`));

  narrate(`Say the team has approved it in ${bf("pr")}, and it is squashed into main. A builder takes over.`);
  await git("merge", "--quiet", "--squash", branch);
  await git("commit", "--quiet", "--message=Plan: Export orders in resumable chunks");
  await step(["handoff"], { head: 10, isDocument: true });
  narrate("The scripted builder does T1. It ticks T2 and T3 too, and T3's check passes whatever the code does.");
  buildBadly(dir, branch.slice("plan/".length));
  await git("commit", "--quiet", "--all", "--message=Fix the columns and read in chunks");
  await step(["verify", "@claude", "--yes"], { isDocument: true }, EXIT.failed);
  narrate("Sent back to T2, the builder finds that the plan itself is wrong.");
  await step(["amend", COMPLAINT]);
  await step(["tasks"], { isDocument: true });

  print("", "The scripted session is in a throwaway repository. Look around:", `  cd ${shellWord(dir)}`);
  print("  bf show; bf show decisions; bf log; bf diff", 'Then, in a repository of your own: bf ask "your question"');
  return branch;
}
