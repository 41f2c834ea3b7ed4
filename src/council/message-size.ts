import { BfError } from "../base/errors.ts";
import { tooLarge } from "../base/files.ts";
import { formatBytes, LIMITS } from "../base/limits.ts";
import { quote } from "../base/text.ts";
import type { Attachment } from "../transcript/entry.ts";

/**
 * Attachments are measured as a prompt has them, with `> ` before each line, so that whatever is accepted can also be
 * sent. A file of short lines grows by much that way, so the error gives both sizes.
 */
export function checkMessageSize(message: string, attachments: Attachment[] = []): void {
  const sizeWith = (texts: string[]) => Buffer.byteLength(message + texts.join(""));
  const typed = sizeWith(attachments.map(({ text }) => text));
  const sent = sizeWith(attachments.map(({ text }) => quote(text)));
  if (sent <= LIMITS.message) return;
  const name = attachments.length > 0 ? "The message, with its attachments," : "The message";
  const error = tooLarge({ name, limit: LIMITS.message });
  if (typed > LIMITS.message) throw error;
  const sizes = `${formatBytes(typed)}, and ${formatBytes(sent)} once each attached line is quoted with "> " for the seats`;
  throw new BfError(error.code, `${name} is ${sizes}. The limit is ${formatBytes(LIMITS.message)}.`, {
    hint: error.hint,
  });
}
