// The one reader of footers. It decides nothing on text that more text could change, so a reply reads the same
// whether it arrives whole or a character at a time.
import { closes, type Fence, fenceOf, mayWrap } from "./fence.ts";
import { type Candidate, candidateOf, type Footer } from "./footer-fields.ts";
import { matchAt, scanObject } from "./loose-json.ts";

/** The most that is read before a footer's object, and after it, in characters. */
const REACH = 200;

/** What may introduce the object: a rule, a label, and a fence or other marks around it. */
const LEAD = new RegExp(
  [
    /^(?<rule>[-*_=]{3,80}[ \t\r]*\n\s*)?/,
    /(?<label>(?:#{1,6} )?[*_]{0,2}(?:(?:json |status )?footer(?: \(?json\)?)?|json|status)[*_:]{0,5}\s*)?/,
    /(?:(?<mark>`{3,9}|~{3,9}) ?(?<language>[a-z]\w*)?\s*|(?<wrap>`|\*\*|<!--\s*|<(?:footer|json|status)>\s*))?(?=\{)/,
  ]
    .map((part) => part.source)
    .join(""),
  "i",
);
/** The pieces of a lead in any order: matches at least every beginning of one, short of its last word. */
const LEAD_PIECES = /^(?:(?:```|~~~)[`~]* ?(?:[a-z]\w*)?|[-\s*_=#:`~()<>!]|footer|json|status)*/i;
const LEAD_WORDS = ["footer", "json", "status"];
const CLOSING_FENCE = /^\s*(?:`{3,}|~{3,})(?=\s|$)/;
const CLOSING_WRAP = /^\s*(?:`|\*\*|-->|<\/(?:footer|json|status)>)/i;
/** What may follow a footer and says nothing: a full stop, a brace too many, a rule. */
const LITTER = /^[.;}\u200b]{0,3}(?:\s*\n[-*_]{3,80})?$/;
/** Words that end a reply without a full stop. After any others, a bare status may be what the sentence is about. */
const LAST_WORDS = /(?:\b(?:agreed?|lgtm|done|ship it|(?:looks|sounds) good(?: to me)?|no findings|approved)| [-–—])$/i;
const SENTENCE_END = /(?:[.!?…。！？][)"'”’*_`]*|[)*`\p{Extended_Pictographic}]\ufe0f?|@[\w-]+)$/u;
const INSIDE_DATA = /(?:[[{(=]|["'}\]],|["']:)$/;
const EXAMPLE =
  /\b(?:example|for instance|e\.g\.|such as|like this|like so|(?:looks?|something) like)[^.!?\n]{0,40}:$|\be\.g\.$/i;
const ANNOUNCED = /\b(?:footer|verdict)\b[^.!?\n]{0,20}$/i;
const COURTESY =
  /^[*_(]*(?:let me know|(?:i )?hope|thank|happy to|glad to|cheers|over to|looking forward|feel free|good luck|ready (?:for|to|when)|your (?:turn|call|move))/i;

/** Follows lines and fences, to say where in the Markdown the next character is. */
class LinePosition {
  /** The start of the current line, without its indentation. */
  line = "";
  /** The open code block, unless it only wraps a document. */
  code: Fence | undefined;
  wrapper: Fence | undefined;
  /** After a wrapper, a bare fence may open or close: the two cannot be told apart. */
  wrapped = false;
  #codeIsEmpty = false;

  pass(char: string): void {
    if (char === "\n") this.#endLine();
    else if (this.line.length < REACH && (this.line !== "" || /\S/.test(char))) this.line += char;
  }

  #endLine(): void {
    const { line, code, wrapper } = this;
    if (line === "") return;
    const fence = fenceOf(line);
    if (code && closes(fence, code)) this.code = undefined;
    else if (code && this.#codeIsEmpty && !wrapper && mayWrap(code) && /^#{1,2} /.test(line)) {
      [this.wrapper, this.code, this.wrapped] = [code, undefined, true];
    } else if (!code && wrapper && closes(fence, wrapper)) this.wrapper = undefined;
    else if (!code) this.code = fence;
    this.#codeIsEmpty = !code && fence !== undefined;
    this.line = "";
  }
}

/** A footer and what remains of the body after it, or else how far the text is certainly body. */
type Attempt = { footer: Footer; rest: string } | { bodyUntil: number } | "wait";

/** Whether the words before an object present it as part of what the reply is saying. */
function isContent({ footer, rich, foreign }: Candidate, before: string, ownLine: boolean): boolean {
  if (INSIDE_DATA.test(before) || EXAMPLE.test(before)) return true;
  if (rich || ANNOUNCED.test(before)) return false;
  if (foreign && footer.status === "blocked") return true;
  return ownLine ? /:[*_]*$/.test(before) : !SENTENCE_END.test(before) && (foreign || !LAST_WORDS.test(before));
}

function isSignOff(text: string, { rich }: Candidate, before: string): boolean {
  if (/[\n{}`]/.test(text)) return false;
  if (COURTESY.test(text)) return true;
  const standsAlone = /^[A-Z@].*[.!?]$/.test(text) && !/\b(?:this|that|it|above|footer|json|example)\b/i.test(text);
  return rich && standsAlone && SENTENCE_END.test(before);
}

/** Lets a reply through as it streams, and keeps its footer back. */
export class FooterGate {
  /** Set by `end`, if the reply had one. */
  footer: Footer | undefined;
  readonly #place = new LinePosition();
  /** The last of the text already passed, and the text still undecided. */
  #passed = "";
  #held = "";
  /** Blank space waits for the next word, since it goes if the footer follows. */
  #gap = "";
  #started = false;
  #retryAt = 0;

  /** Returns the text that is now safe to show. */
  push(chunk: string): string {
    this.#held += chunk;
    return this.#held.length < this.#retryAt ? "" : this.#read(false);
  }

  /** Returns the rest of the body. */
  end(): string {
    return this.#read(true);
  }

  #read(final: boolean): string {
    const text = this.#passed + this.#held;
    const start = this.#passed.length;
    let at = start;
    let rest: string | undefined;
    while (at < text.length) {
      const attempt = this.#mayStart(text, at) ? this.#attempt(text, at, final) : undefined;
      if (attempt === "wait") break;
      if (attempt && "footer" in attempt) {
        ({ footer: this.footer, rest } = attempt);
        break;
      }
      const until = attempt?.bodyUntil ?? at + 1;
      while (at < until) this.#place.pass(text.charAt(at++));
    }
    this.#passed = text.slice(Math.max(0, at - REACH), at);
    this.#held = final ? "" : text.slice(at);
    // Long held text is read again only once it has grown by a share of itself, which keeps the whole linear.
    this.#retryAt = this.#held.length > REACH ? this.#held.length * 1.25 : 0;

    const shown = this.#show(text.slice(start, at));
    if (!final) return shown;
    const gap = this.#gap;
    this.#gap = "";
    return shown + (rest === undefined ? gap : this.#started ? rest : rest.trimStart());
  }

  #show(text: string): string {
    const words = text.trimEnd();
    if (words === "") {
      this.#gap += text;
      return "";
    }
    const shown = this.#gap + words;
    this.#gap = text.slice(words.length);
    this.#started = true;
    return shown;
  }

  #mayStart(text: string, at: number): boolean {
    const char = text.charAt(at);
    const { line, code } = this.#place;
    if (line === "") return (code ? "{`~" : "{`~-*_=#<FfJjSs").includes(char);
    if (code || !"{`*Ff".includes(char)) return false;
    return (char === "{" || text[at - 1] === " ") && !line.startsWith(">");
  }

  #attempt(text: string, at: number, final: boolean): Attempt {
    const { line, code, wrapper, wrapped } = this.#place;
    const ahead = text.slice(at, at + REACH);
    const lead = LEAD.exec(ahead);
    if (!lead) {
      const word = ahead.replace(LEAD_PIECES, "").toLowerCase();
      const mayGrow = !final && ahead.length < REACH && LEAD_WORDS.some((whole) => whole.startsWith(word));
      return mayGrow ? "wait" : { bodyUntil: at + 1 };
    }
    const { label, mark, wrap, language = "" } = lead.groups ?? {};
    const before = text.slice(Math.max(0, at - REACH), at).trimEnd();
    const open = code ?? wrapper;
    const closesBlock = mark !== undefined && open !== undefined && closes({ mark, language }, open);
    const isQuoted = wrap !== undefined && (code !== undefined || (line !== "" && !label));
    if (closesBlock || isQuoted || (label && line !== "" && !SENTENCE_END.test(before))) return { bodyUntil: at + 1 };

    const { end, json } = scanObject(text, at + lead[0].length);
    if (json === undefined && !final && end >= text.length - 1) return "wait";
    const body = { bodyUntil: Math.max(end, at + 1) };
    const candidate = json === undefined ? undefined : candidateOf(json);
    const ownLine = line === "" || mark !== undefined;
    if (!candidate || (!label && isContent(candidate, before, ownLine))) return body;

    const blank = matchAt(/\s*/y, text, end)?.[0] ?? "";
    const reach = end + blank.length + REACH;
    if (reach + (matchAt(/\s*/y, text, reach)?.[0].length ?? 0) < text.length) return body;
    if (!final) return "wait";

    let tail = text.slice(end).trimEnd();
    if (wrap !== undefined) tail = tail.replace(CLOSING_WRAP, "");
    if (mark !== undefined || !open) tail = tail.replace(CLOSING_FENCE, "");
    const inWrapper = wrapped && (code === undefined || code.language === "");
    const wrapperEnd = (inWrapper && CLOSING_FENCE.exec(tail)?.[0]) || "";
    tail = tail.slice(wrapperEnd.length);
    const signOff = ownLine && !code && LITTER.test(tail) ? "" : tail.trim();
    if (signOff !== "" && !(ownLine && /^[ \t\r]*\n/.test(tail) && isSignOff(signOff, candidate, before))) return body;
    const rest = (wrapperEnd && `\n${wrapperEnd.trim()}`) + (signOff && `\n\n${signOff}`);
    return { footer: candidate.footer, rest };
  }
}
