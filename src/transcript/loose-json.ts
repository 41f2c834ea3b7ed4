// Finds the extent of an object as models write it, and respells what JSON5 alone would refuse.

/** `json` is JSON5. Without it the text is no object, and `end` is where that became plain, or the text's end. */
export interface Scanned {
  end: number;
  json?: string;
}

const MAX_DEPTH = 16;
const CLOSERS: Record<string, string> = { '"': '"', "'": "'", "“": '”“"', "”": '”"', "‘": "’'" };
const BLANK = /\s+|\/\/.*|\/\*.*?(?:\*\/|$)/my;
const WORD = /[\w@#.+-]+/y;
const AFTER_VALUE = /[ \t]*(?:[,}\]\r\n]|\/[/*])/y;
const NEW_BLOCK = /[ \t]*(?:\{|```|~~~)/y;

export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** A value may hold raw line breaks or unescaped quotes. A string with both was never closed. */
function scanString(text: string, start: number, closers: string, isKey: boolean): Scanned {
  let json = '"';
  let quoted = false;
  for (let at = start + 1; at < text.length; at++) {
    const char = text.charAt(at);
    if (closers.includes(char)) {
      if (isKey || matchAt(AFTER_VALUE, text, at + 1)) return { end: at + 1, json: `${json}"` };
      quoted = true;
    }
    if (char === "\n" && (isKey || quoted || matchAt(NEW_BLOCK, text, at + 1))) return { end: at };
    if (char === "\\") {
      const known = /^(?:["'\\/bfnrt]|u[\da-fA-F]{4})/.test(text.slice(at + 1, at + 6));
      json += known ? char + text.charAt(++at) : "\\\\";
    } else if (char === "\n" || char === "\u2028" || char === "\u2029") json += "\\n";
    else if (char !== "\r") json += char === '"' ? '\\"' : char;
  }
  return { end: text.length };
}

/** Reads the object that opens at `start`. Ordinary prose after a stray brace fails within a word or two. */
export function scanObject(text: string, start: number): Scanned {
  const open: string[] = [];
  let json = "";
  let last = "";
  for (let at = start; at < text.length; ) {
    const blank = matchAt(BLANK, text, at);
    if (blank) {
      at += blank[0].length;
      // A comma left out at the end of a line.
      if (last === "value" && blank[0].includes("\n") && text[at] === '"') [json, last] = [`${json},`, ","];
      continue;
    }
    const char = text.charAt(at);
    const isKey = open.at(-1) === "{" && last !== ":";
    let token: Scanned = { end: at + 1, json: char };
    if (char === "}" || char === "]") {
      if (open.pop() !== (char === "}" ? "{" : "[")) return { end: at };
      if (open.length === 0) return { end: at + 1, json: json + char };
      last = "value";
    } else if (char === "," || char === ":") {
      if (last !== "value") return { end: at };
      last = char;
    } else if (last === "value") {
      return { end: at };
    } else if (char === "{" || char === "[") {
      if (isKey || open.push(char) > MAX_DEPTH) return { end: at };
      last = char;
    } else {
      const closers = CLOSERS[char];
      token = closers ? scanString(text, at, closers, isKey) : scanWord(text, at, isKey);
      if (token.json === undefined) return token;
      last = "value";
    }
    json += token.json;
    at = token.end;
  }
  return { end: text.length };
}

function scanWord(text: string, at: number, isKey: boolean): Scanned {
  const word = matchAt(WORD, text, at)?.[0];
  if (word === undefined) return { end: at };
  const empty = !isKey && /^(?:null|none|undefined|false)$/i.test(word);
  return { end: at + word.length, json: empty ? "null" : `"${word}"` };
}
