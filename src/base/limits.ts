const KB = 1000;
const MB = 1000 * KB;

/** Sizes in UTF-8 bytes. A message leaves room for the rest of a prompt under Codex's 1,048,576 characters. */
export const LIMITS = {
  message: 950 * KB,
  reply: 2 * MB,
  plan: 500 * KB,
  config: 100 * KB,
  image: 5 * MB,
  /** A stored entry: the largest body and its front matter. */
  entry: 5 * MB,
} as const;

export function formatBytes(bytes: number): string {
  return bytes >= MB ? `${Number((bytes / MB).toFixed(1))} MB` : `${Math.ceil(bytes / KB)} KB`;
}
