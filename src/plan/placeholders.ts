// Finds what a plan has left to be filled in: a `TODO`, or a slot of the outline such as `<what to do>`.
export interface Placeholder {
  text: string;
  line: number;
}

/** `TODO` and the like, unless the plan only speaks of one, as in `remove the TODO`, `TODO comments` or `TODO.md`. */
const MARKER =
  /(?<![\w/.-]|\b(?:[Tt]he|[Aa]n?|[Ee]very|[Ee]ach|[Aa]ny|[Nn]o|existing|stale|old) |["'“])(?:TODO|TBD|TBC|FIXME)(?![\w/-]|\.\w| (?:comments?|markers?|lists?|items?|app|notes?)\b)/g;
/** Words in angle brackets. They do not count right after a name or path, as in `List<Row>` or `users/<user id>`. */
const ANGLED = /(?<![\w/<\\=.-]|\]\()<\p{L}[^<>=@]{0,200}(?<![\s/-])>/gu;
/** Angle brackets that hold a link, type parameters or HTML: `<https://…>`, `<Key, Value>`, `<T extends Row>`. */
const NOT_WORDS = /^<(?:\w+:\S|[A-Z]\w*(?:, ?[A-Z]\w*)+>|\w+ extends |details open>)/;
/** HTML tags that need no closing tag. */
const VOID_TAG = /^<(?:br|hr|p|li) ?\/?>$/i;
/** What may precede a field's value: heading and list marks, a box, an id, a label. */
const FIELD = /^[\s#*+-]*(?:\[.\] )?[*]*(?:T\d+[.:]?|\w+:)?[*\s]*/;

/** `prose` is the plan's lines, with code blocks left blank. */
export function findPlaceholders(prose: string[]): Placeholder[] {
  // `<summary>` is HTML, and no placeholder, if the plan has a `</summary>` somewhere.
  const closed = new Set([...prose.join("\n").matchAll(/<\/(\w+)>/g)].map(([, tag]) => `<${tag}>`));
  return prose.flatMap((source, index) => {
    const value = source.replace(FIELD, "").trim();
    const words = source.replace(/(`{1,2})[^`]+\1/g, "`");
    const found = [...words.matchAll(MARKER)].map(([text]) => text);
    // A single word such as `<name>` may be a command's argument. It counts only if it is all that the line says.
    const whole = /^`?(<\p{L}[^<>=@]+>)`?\.?$/u.exec(value)?.[1];
    const angled = whole
      ? [whole]
      : [...words.matchAll(ANGLED)].map(([text]) => text).filter((text) => /\s/.test(text));
    const left = angled.filter((text) => !NOT_WORDS.test(text) && !VOID_TAG.test(text) && !closed.has(text));
    return [...new Set([...found, ...left])].map((text) => ({ text, line: index + 1 }));
  });
}
