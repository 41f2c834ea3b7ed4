import { Command } from "clipanion";
import { TURN_PARTS } from "../turn-parts.ts";
import { BfCommand } from "./base.ts";

export default class McpCommand extends BfCommand {
  static usage = Command.Usage({
    details: `
      Serves the council's tools over stdio. The plugin starts it for you. It never pushes, posts, waives, rules or runs a plan's commands.
    `,
    examples: [["The command to give another MCP client", "bf mcp"]],
  });

  protected async run(): Promise<void> {
    const { stdin, stdout, env, packageRoot, version, signal, agents } = this.context;
    const { serve } = await import("../mcp/server.ts");
    await serve({
      stdin,
      stdout,
      env,
      packageRoot,
      parts: TURN_PARTS,
      version,
      signal,
      agents,
      cwd: this.cwd,
      wanted: this.session,
    });
  }
}
