// The hidden HTML comments by which `bf` finds its own text on a forge. Posted markers must always be recognised.
import { shortHash } from "../base/ids.ts";
import type { Feedback, PostedReply, Reply } from "./forge.ts";

const START = "<!-- botference:start -->";
const END = "<!-- botference:end -->";
const BLOCK_MARKER = /^<!-- botference:(start|end) -->(?=[ \t]*$)/gm;
const REPLY_MARKER = /^<!-- botference:reply ([a-z]+:\d+) ([\da-f]{16}) ([\da-f]{16}) -->/;

/** Breaks anything in `text` that looks like one of bf's markers, even inside code. */
export function withoutMarkers(text: string): string {
  return text.replace(/<!--(\s*botference):/gi, "<!--$1 :");
}

/** Where the first whole block is. A marker counts only on a line of its own, so a quoted one does not. */
function findBlock(description: string): [number, number] | undefined {
  let start: number | undefined;
  for (const marker of description.matchAll(BLOCK_MARKER)) {
    if (marker[1] === "start") start = marker.index;
    else if (start !== undefined) return [start, marker.index + END.length];
  }
  return undefined;
}

/**
 * The description with `block` as `bf`'s part of it. Everything around that part is kept byte for byte. Where a person
 * has deleted a marker, nobody can tell whose text is whose: all of it stays, and the block is added at the end.
 * The room for a block is the forge's limit less `withBlock(description, "").length`.
 */
export function withBlock(description: string, block: string): string {
  const marked = `${START}\n\n${withoutMarkers(block).replace(/\r\n?/g, "\n").trim()}\n\n${END}`;
  const found = findBlock(description);
  if (!found) return description.trim() === "" ? marked : `${description}\n\n${marked}`;
  // A browser saves the whole description with CRLF, which is no reason for an update.
  if (description.slice(...found).replaceAll("\r\n", "\n") === marked) return description;
  return description.slice(0, found[0]) + marked + description.slice(found[1]);
}

/** A hash that ignores white space, since forges trim it and convert line endings. */
function digest(text: string): string {
  return shortHash(text.toWellFormed().replace(/\s+/g, ""));
}

export function markReply({ source, version, text }: Reply): string {
  const body = withoutMarkers(text);
  return `<!-- botference:reply ${source} ${digest(version)} ${digest(body)} -->\n\n${body}`;
}

/**
 * The marker that opens a comment. Anybody can write one, so the caller must weigh who did.
 * `intact` is false when the words after it are not those that it was posted with.
 */
export function readReplyMarker(body: string): { source: string; version: string; intact: boolean } | undefined {
  const [marker, source, version, words] = REPLY_MARKER.exec(body) ?? [];
  if (!marker || !source || !version) return undefined;
  return { source, version, intact: digest(body.slice(marker.length)) === words };
}

/** The reply that `bf` has already posted to this wording of a comment. */
export function postedReply(
  { replies }: Pick<Feedback, "replies">,
  { source, version }: Pick<Reply, "source" | "version">,
): PostedReply | undefined {
  const wanted = digest(version);
  return replies.find((reply) => reply.source === source && reply.version === wanted);
}
