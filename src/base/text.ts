// Everything a terminal would act on: C0 and C1 controls other than tab and line feed, and bidirectional overrides.
// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Shows control characters as visible symbols, so that somebody's text cannot drive a terminal. */
export function escapeControls(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(CONTROLS, (char) => {
    const code = char.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : "\ufffd";
  });
}

/** Writes each character that `pattern` finds as JSON and JavaScript escape it: `\u2026` for `…`. */
export function escapeAsUnicode(text: string, pattern: RegExp): string {
  return text.replace(pattern, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** The text on one line that is safe to print, cut to `max` characters with `…`, at a space if there is one near. */
export function oneLine(text: string, max = 200): string {
  const line = escapeControls(
    text
      .trimStart()
      .slice(0, max * 8)
      .replace(/\s+/g, " ")
      .trim(),
  ).toWellFormed();
  const chars = [...line];
  if (chars.length <= max) return line;
  const cut = chars.slice(0, max - 1).join("");
  const space = cut.lastIndexOf(" ");
  return `${(space > cut.length * 0.6 ? cut.slice(0, space) : cut).trimEnd()}…`;
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** `a`, `a and b`, `a, b and c`. */
export function listOf(items: readonly string[], word = "and"): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${word} ${items.at(-1)}`;
}

export function mentions(seats: readonly string[], word = "and"): string {
  return listOf(
    seats.map((seat) => `@${seat}`),
    word,
  );
}

/** Puts `> ` before every line, after any kind of line break, so that no line of the text can pass for bf's own words. */
export function quote(text: string): string {
  return text
    .replace(/(\r?\n)$/, "")
    .split(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/)
    .map((line) => (line === "" ? ">" : `> ${line}`))
    .join("\n");
}

/** A Markdown code block that nothing in the text can close. */
export function fenced(text: string, info = ""): string {
  const longest = (runs: RegExp) => (text.match(runs) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const [ticks, tildes] = [longest(/`{3,}/g), longest(/~{3,}/g)];
  const fence = ticks > 10 && tildes < ticks ? "~".repeat(tildes + 1) : "`".repeat(ticks + 1);
  return `${fence}${info}\n${text.replace(/\n$/, "")}\n${fence}`;
}

/** `## heading` and the items as paragraphs, for a prompt or a brief. It is "" if every item is empty. */
export function part(heading: string, ...items: string[]): string {
  const body = items.filter(Boolean).join("\n\n");
  return body === "" ? "" : `## ${heading}\n\n${body}`;
}

/** The name of a seat, agent or login from what a person typed: `codex` for `@Codex`. */
export function bareName(typed: string): string {
  return typed.replace(/^@/, "").toLowerCase();
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Quotes `word` for a shell if it needs that, for a command in a hint: `my plan` becomes `'my plan'`. */
export function shellWord(word: string): string {
  return /^[\w./@+:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
