// Turns what a terminal sends into keys, however the bytes are split on the way.

/** What terminals send for each key, with spaces between the spellings. `^M` is Ctrl-M, and `^[` is Escape. */
const SPELLINGS = {
  enter: "^M ^[OM",
  newline: "^J ^[^M ^[^J ^[[13;2u ^[[27;2;13~",
  tab: "^I",
  escape: "^[",
  interrupt: "^C",
  eof: "^D",
  suspend: "^Z",
  panel: "^O",
  up: "^P ^[[A ^[OA",
  down: "^N ^[[B ^[OB",
  left: "^B ^[[D ^[OD",
  right: "^F ^[[C ^[OC",
  "word-left": "^[b ^[[1;5D ^[[1;3D ^[^[[D",
  "word-right": "^[f ^[[1;5C ^[[1;3C ^[^[[C",
  home: "^A ^[[H ^[OH ^[[1~ ^[[7~",
  end: "^E ^[[F ^[OF ^[[4~ ^[[8~",
  backspace: "^? ^H",
  delete: "^[[3~",
  "cut-word-left": "^W ^[^? ^[^H",
  "cut-word-right": "^[d ^[[3;5~",
  "cut-to-start": "^U",
  "cut-to-end": "^K",
  yank: "^Y",
};

type KeyName = keyof typeof SPELLINGS;
export type Key = { name: KeyName } | { name: "text" | "paste"; text: string };

const control = (_: string, char: string) => String.fromCharCode(char.charCodeAt(0) ^ 0x40);
const NAMES = new Map(
  Object.entries(SPELLINGS).flatMap(([name, all]) =>
    all.split(" ").map((spelling) => [spelling.replace(/\^(.)/g, control), name as KeyName] as const),
  ),
);

const ESC = "\x1b";
const PASTE_START = `${ESC}[200~`;
const PASTE_END = `${ESC}[201~`;
/** One key: an escape sequence, Alt with a character, a run of plain text, or a control character. */
const TOKEN = new RegExp(`${ESC}{1,2}(?:\\[[0-?]*[ -/]*[@-~]|O.)|${ESC}[^${ESC}]|\\P{Cc}+|[^]`, "uy");
/** The start of an escape sequence, with nothing after it yet. */
const UNFINISHED = new RegExp(`${ESC}{1,2}(?:\\[[0-?]*[ -/]*|O)?$`, "y");

export class KeyDecoder {
  private held = "";
  private pasted: string | undefined;

  /** Whether the input ends in an Escape that may be the Escape key, or the start of another such as an arrow. */
  get isUnsure(): boolean {
    return this.pasted === undefined && this.held !== "";
  }

  push(chunk: string): Key[] {
    const input = this.held + chunk;
    const keys: Key[] = [];
    let at = 0;
    while (at < input.length) {
      if (this.pasted !== undefined) {
        const end = input.indexOf(PASTE_END, at);
        const upTo = end < 0 ? Math.max(at, input.length - PASTE_END.length) : end;
        this.pasted += input.slice(at, upTo);
        at = upTo;
        if (end < 0) break;
        keys.push({ name: "paste", text: this.pasted });
        this.pasted = undefined;
        at += PASTE_END.length;
        continue;
      }
      UNFINISHED.lastIndex = TOKEN.lastIndex = at;
      if (UNFINISHED.test(input)) break;
      const token = TOKEN.exec(input)?.[0] ?? input.slice(at);
      at += token.length;
      const name = NAMES.get(token);
      if (name) keys.push({ name });
      else if (token.endsWith(PASTE_START)) this.pasted = "";
      else if (/^\P{Cc}/u.test(token)) keys.push({ name: "text", text: token });
    }
    this.held = input.slice(at);
    return keys;
  }

  /** Call when no byte has followed for a while. A lone Escape is then the Escape key; half a sequence still waits. */
  settle(): Key[] {
    if (!this.isUnsure || !this.held.endsWith(ESC)) return [];
    this.held = "";
    return [{ name: "escape" }];
  }
}
