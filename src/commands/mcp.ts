import { Command } from "clipanion";
import { serve } from "../mcp/server.ts";
import { BfCommand } from "./base.ts";

export class McpCommand extends BfCommand {
  static paths = [["mcp"]];
  static usage = Command.Usage({
    details: `
      Serves the council's tools over stdio. The plugin starts it for you. It never pushes, posts, waives, rules or runs a plan's commands.
    `,
    examples: [["The command to give another MCP client", "bf mcp"]],
  });

  protected async run(): Promise<void> {
    const { stdin, stdout, version, signal } = this.context;
    await serve({ ...this.options, stdin, stdout, version, signal });
  }
}
