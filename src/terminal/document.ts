import type { Screen } from "./screen.ts";

/** Markdown as the screen should have it: rendered on a terminal, and byte for byte in a pipe. */
export async function documentFor(screen: Screen, markdown: string): Promise<string> {
  if (!screen.rich) return markdown;
  const { renderMarkdown } = await import("./markdown.ts");
  return `${renderMarkdown(markdown, { width: screen.width(), chalk: screen.chalk }).trimEnd()}\n`;
}
