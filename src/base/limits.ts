const KB = 1000;
const MB = 1000 * KB;

/** Sizes in UTF-8 bytes. */
export const LIMITS = {
  /** Leaves room for the rest of a prompt, since Codex refuses one of more than 1,048,576 characters. */
  message: 950 * KB,
  reply: 2 * MB,
  plan: 500 * KB,
  /** The words of the comments in one `bf comment`. The lead is sent them whole. */
  comments: 100 * KB,
  config: 100 * KB,
  image: 5 * MB,
  /** A stored entry: the largest body and its front matter. */
  entry: 5 * MB,
  /** One JSON request from an agent's CLI: a hook's payload, or a message to an MCP server. */
  request: 10 * MB,
  /** What one git command prints, or one git object. Node cannot hold a string of twice this size. */
  gitOutput: 250 * MB,
} as const;

export function formatBytes(bytes: number): string {
  return bytes >= MB ? `${Number((bytes / MB).toFixed(1))} MB` : `${Math.ceil(bytes / KB)} KB`;
}
