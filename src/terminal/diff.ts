import type { ChalkInstance } from "chalk";

/** Colours a unified diff of one file. */
export function paintDiff(chalk: ChalkInstance, diff: string): string {
  const colours: Record<string, ChalkInstance> = { "@": chalk.cyan, "+": chalk.green, "-": chalk.red };
  const paint = (line: string, index: number) => (index < 2 ? chalk.bold : colours[line.charAt(0)])?.(line) ?? line;
  return diff.split("\n").map(paint).join("\n");
}
