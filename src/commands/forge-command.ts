import { Option } from "clipanion";
import { BfCommand } from "./base.ts";

/** What the commands that talk to a forge share. */
export abstract class ForgeCommand extends BfCommand {
  remote = Option.String("--remote", { description: "Use this remote" });
  repo = Option.String("--repo", { description: "The repository that the request is on, as owner/name" });
}
