import { resolve } from "node:path";
import { Option } from "clipanion";
import type { Reach } from "../session/context.ts";
import { BfCommand } from "./base.ts";

/** A command that runs the seats, and so can let them reach beyond the repository. */
export abstract class SeatsCommand extends BfCommand {
  folders = Option.Array("--add-dir", [], { description: "Let the seats read this folder too" });
  web = Option.Boolean("--web", false, { description: "Let the seats search the web" });
  precedent = Option.Boolean("--precedent", {
    description: "Give the seats precedent from merged plans; `--no-precedent` stops that",
  });

  override get reach(): Reach {
    const { folders = [], web = false, precedent } = this.context.reach ?? {};
    return {
      folders: [...folders, ...this.folders.map((path) => resolve(this.cwd, path))],
      web: web || this.web,
      precedent: this.precedent ?? precedent,
    };
  }
}
