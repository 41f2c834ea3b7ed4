import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { bf, commandLine } from "../base/hints.ts";
import { relaySeat } from "../council/chats/relay.ts";
import { BF } from "../transcript/entry.ts";
import { BfCommand } from "./base.ts";

export class RelayCommand extends BfCommand {
  static paths = [["relay"]];
  static usage = Command.Usage({
    details: `
      Replaces a seat's native chat with a fresh one, briefed by a committed handoff. The seat writes it if it can, else a peer, else \`bf\` from the log.

      This happens by itself when a seat runs out of context, and between threads once it passes \`relay_at\` in the config.
    `,
    examples: [["Give a seat a fresh start", "bf relay @codex"]],
  });

  seat = Option.String({ name: "@seat", required: false });

  protected async run(): Promise<void> {
    const typed = this.seat;
    if (typed === undefined) {
      throw usageError(
        "usage",
        "Say which seat to relay.",
        `For example: ${bf("relay @codex")}. ${bf("status")} lists them.`,
      );
    }
    const { seat, summary } = await this.withEchoOff(() => this.call(relaySeat, typed));
    const writer = summary.by === BF ? "bf, from the log" : `@${summary.by}`;
    this.printText(`Relayed @${seat}: its next turn starts a fresh chat, with a handoff by ${writer}.\n`);
    this.hint(`To read it: ${commandLine("log -n 1")}`);
  }
}
