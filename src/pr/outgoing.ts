// Prepares a model's or a person's words for a forge. Secrets are masked first, since cutting the text could leave half
// of one that no longer matches. Mentions are defused last, since cutting could make a new one.

import { AGENT_NAMES } from "../agents/names.ts";
import { escapeControls, oneLine, quote } from "../base/text.ts";
import { defuse, defuseLine, defuseMarkdown } from "../forge/outgoing.ts";
import { maskText } from "../transcript/secrets/mask.ts";

/**
 * The vendors' CI bots start on `@claude` and the like anywhere in the raw text, even in code. A zero-width joiner
 * stops that.
 */
function withoutTriggers(text: string): string {
  return text.replace(new RegExp(`@(?=${AGENT_NAMES.join("|")})`, "gi"), "@\u2060");
}

function mask(text: string): string {
  return maskText(text.toWellFormed()).text;
}

export function clip(text: string, most: number): string {
  if (text.length <= most) return text;
  return `${text.slice(0, most).toWellFormed().trimEnd()}\n\n[The rest is left out, for length.]`;
}

export function outgoingTitle(text: string): string {
  return withoutTriggers(defuse(oneLine(mask(text), 100)));
}

/** For a list item or the middle of a sentence, with a space on either side. */
export function outgoingLine(text: string, most = 300): string {
  return withoutTriggers(defuseLine(oneLine(mask(text), most)));
}

/** A quotation, to be set between empty lines. Defusing can make a text eight times as long as `most`. */
export function outgoingQuote(text: string, most: number): string {
  return quote(withoutTriggers(defuseMarkdown(escapeControls(clip(mask(text), most)).trim())));
}
