const FRONT_MATTER = /^---[ \t]*\n((?:.*?\n)??)---[ \t]*(?:\n|$)/s;

/**
 * Splits a Markdown file that opens with YAML between two `---` lines: `"---\nid: a\n---\nHello"` gives the yaml
 * `"id: a\n"` and the body `"Hello"`. Undefined for a file with no front matter.
 */
export function splitFrontMatter(file: string): { yaml: string; body: string } | undefined {
  let text = file.replace(/^\uFEFF/, "");
  // If the first line ends in CRLF, git or an editor has converted the whole file. Otherwise a CRLF is the body's own.
  if (text.startsWith("---\r\n")) text = text.replaceAll("\r\n", "\n");
  const [head, yaml = ""] = FRONT_MATTER.exec(text) ?? [];
  return head === undefined ? undefined : { yaml, body: text.slice(head.length) };
}
