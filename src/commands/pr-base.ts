import { Option } from "clipanion";
import { BfError, EXIT } from "../base/errors.ts";
import { BfCommand } from "./base.ts";

/** What the commands that talk to a forge share. */
export abstract class ForgeCommand extends BfCommand {
  remote = Option.String("--remote", { description: "Use this remote" });

  override async execute(): Promise<number> {
    try {
      return await super.execute();
    } catch (error) {
      const { signal } = this.context;
      if (!signal.aborted || error !== signal.reason) throw error;
      throw new BfError("interrupted", "Interrupted.", {
        hint: "Run the command again: it adds and posts nothing twice.",
        exit: EXIT.interrupted,
      });
    }
  }
}
