export interface Placeholder {
  text: string;
  line: number;
}

/** Not where the plan speaks of one, as in `remove the TODO` or `TODO comments`. */
const MARKER =
  /(?<![\w/.-]|\b(?:[Tt]he|[Aa]n?|[Ee]very|[Ee]ach|[Aa]ny|[Nn]o|existing|stale|old) |["'“])(?:TODO|TBD|TBC|FIXME)(?![\w/-]|\.\w| (?:comments?|markers?|lists?|items?|app|notes?)\b)/g;
const ANGLED = /(?<![\w/<\\=.-]|\]\()<\p{L}[^<>=@]{0,200}(?<![\s/-])>/gu;
const NOT_WORDS = /^<(?:\w+:\S|[A-Z]\w*(?:, ?[A-Z]\w*)+>|\w+ extends |details open>)/;
const VOID_TAG = /^<(?:br|hr|p|li) ?\/?>$/i;
/** What may precede a field's value: heading and list marks, a box, an id, a label. */
const FIELD = /^[\s#*+-]*(?:\[.\] )?[*]*(?:T\d+[.:]?|\w+:)?[*\s]*/;

/** What is left of the outline, or left for later. `prose` is the plan's lines, with code blocks left blank. */
export function placeholdersIn(prose: string[]): Placeholder[] {
  const closed = new Set([...prose.join("\n").matchAll(/<\/(\w+)>/g)].map(([, tag]) => `<${tag}>`));
  return prose.flatMap((source, index) => {
    const value = source.replace(FIELD, "").trim();
    const words = source.replace(/(`{1,2})[^`]+\1/g, "`");
    const found = [...words.matchAll(MARKER)].map(([text]) => text);
    // One word in brackets is as likely a tag or an argument, unless it is all that the line says.
    const whole = /^`?(<\p{L}[^<>=@]+>)`?\.?$/u.exec(value)?.[1];
    const angled = whole
      ? [whole]
      : [...words.matchAll(ANGLED)].map(([text]) => text).filter((text) => /\s/.test(text));
    const left = angled.filter((text) => !NOT_WORDS.test(text) && !VOID_TAG.test(text) && !closed.has(text));
    return [...new Set([...found, ...left])].map((text) => ({ text, line: index + 1 }));
  });
}
