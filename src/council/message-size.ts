import { tooLarge } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { quote } from "../base/text.ts";
import type { Attachment } from "../transcript/entry.ts";

/**
 * Attachments are measured as a prompt has them, with `> ` before each line, so that whatever is accepted can also be
 * sent.
 */
export function checkMessageSize(message: string, attachments: Attachment[] = []): void {
  const sent = [message, ...attachments.map(({ text }) => quote(text))].join("");
  const name = attachments.length > 0 ? "The message, with its attachments," : "The message";
  if (Buffer.byteLength(sent) > LIMITS.message) throw tooLarge({ name, limit: LIMITS.message });
}
