// A check that passes proves a task only if it fails without the work. So it runs twice more, in a private copy: with
// the work taken out, and then with it put back, which shows that the copy itself was not why it failed.

import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { BfError, errnoOf, messageOf } from "../base/errors.ts";
import { pathWithin } from "../base/paths.ts";
import { oneLine } from "../base/text.ts";
import { withCheckOutput } from "../git/check-output.ts";
import type { Repo } from "../git/repo.ts";
import type { StandingWork } from "../plan/progress.ts";
import { type Context, notify } from "../session/context.ts";
import { allPassed, type CommandRun, type Entry, type Unproven } from "../transcript/entry.ts";
import type { Change } from "./changes.ts";
import { type Running, runShown } from "./commands.ts";
import { PrivateCopy } from "./copy.ts";
import type { Share } from "./ownership.ts";

/** A task's runs, of which one is marked `failedWithout` if it is proven. With neither that nor `unproven`, it was not tried. */
type Attempt = Pick<Entry<"evidence">, "commands" | "unproven" | "ownership">;

/** `commands` have just passed. They get what the `earlier` result of the same text proved, so neither runs again. */
function withKeptProof(repo: Repo, commands: CommandRun[], earlier: StandingWork["last"]): Attempt {
  const { id = "", unproven, ownership } = earlier;
  const runs = withCheckOutput(repo, { id, commands: earlier.commands ?? [] }).commands;
  const proof = runs.find(({ failedWithout }) => failedWithout);
  const withProof = (run: CommandRun) => ({ ...run, failedWithout: true, tail: proof?.tail });
  return {
    commands: commands.map((run, at) => (proof && runs[at] === proof ? withProof(run) : run)),
    unproven,
    ownership,
  };
}

/** One copy serves all the proofs of a `bf verify`. Call `close` when done. */
export class Prover {
  readonly #context: Context;
  readonly #how: Running;
  #copy: PrivateCopy | "too-large" | "no-copy" | undefined;
  /** Tasks that share a command, and are proven together, share its runs too. */
  readonly #trials = new Map<string, CommandRun | Unproven | undefined>();

  constructor(context: Context, how: Running) {
    this.#context = context;
    this.#how = how;
  }

  /** `commands` have run in the working tree, in `folder`, which is relative to its root. A failure needs no proof. */
  async prove(commands: CommandRun[], { kept, takeOut, ownership }: Share, folder = ""): Promise<Attempt> {
    if (!allPassed(commands)) return { commands };
    if (kept) return withKeptProof(this.#context.repo, commands, kept.last);
    return { ...(await this.#tryEach(commands, takeOut, folder)), ownership };
  }

  /** One command that fails without the work is enough. */
  async #tryEach(commands: CommandRun[], takeOut: Change[], folder: string): Promise<Attempt> {
    if (takeOut.length === 0) return { commands, unproven: "no-work" };
    if (this.#how.proof === false) return { commands };
    let unproven: Unproven = "passes-without";
    for (const run of commands.filter(({ noTest }) => !noTest)) {
      const key = JSON.stringify([run.command, folder, takeOut.map(({ path, before }) => [path, before])]);
      if (!this.#trials.has(key)) this.#trials.set(key, await this.#try(run.command, takeOut, folder));
      const result = this.#trials.get(key);
      if (result === undefined) return { commands };
      if (typeof result === "object") {
        return {
          commands: commands.map((each) => (each === run ? { ...run, failedWithout: true, tail: result.tail } : each)),
        };
      }
      if (result !== "passes-without") unproven = result;
    }
    return { commands, unproven };
  }

  async close(): Promise<void> {
    if (typeof this.#copy === "object") await this.#copy.remove();
  }

  /** The failure that makes the proof, or else why there is none. Undefined if the user interrupted it. */
  async #try(command: string, takeOut: Change[], folder: string): Promise<CommandRun | Unproven | undefined> {
    const { repo, signal } = this.#context;
    // A command that names the checkout, as in `cd ~/app` or `cd ${HOME}/app`, would run on the user's own files.
    const fromHome = pathWithin(repo.env.HOME ?? homedir(), repo.root);
    const spellings = [repo.root, ...(fromHome ? ["~", "$HOME", "{HOME}"].map((home) => `${home}/${fromHome}`) : [])];
    if (spellings.some((path) => command.includes(path))) return "absolute-path";
    try {
      this.#copy ??= await PrivateCopy.of(repo, signal);
      const copy = this.#copy;
      if (typeof copy === "string") return copy;
      const cwd = join(copy.root, folder);
      const run = (stage: "without" | "with") => {
        // If the work created the folder, any command at all would fail without it.
        mkdirSync(cwd, { recursive: true });
        return runShown(command, { cwd, env: copy.env, signal }, this.#how, stage);
      };
      const without = await copy.without(takeOut, () => run("without"));
      if (without?.exit === 0) return "passes-without";
      const control = without && (await run("with"));
      if (!without || !control) return undefined;
      if (control.exit !== 0) return "fails-in-copy";
      return { ...without, tail: without.tail?.replaceAll(copy.root, repo.root) };
    } catch (error) {
      if (signal.aborted) return undefined;
      if (!(error instanceof BfError || errnoOf(error))) throw error;
      notify(this.#context, `The working tree could not be copied for a proof: ${oneLine(messageOf(error))}`);
      await this.close();
      this.#copy = "no-copy";
      return this.#copy;
    }
  }
}
