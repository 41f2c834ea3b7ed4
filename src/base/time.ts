const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600 };

/** Seconds, or a time such as `90s`, `15m` or `1h`. Undefined unless it is from a second to a day. */
export function toMilliseconds(text: string): number | undefined {
  const match = /^(\d+(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?)?$/.exec(text.toLowerCase());
  const milliseconds = Math.round(Number(match?.[1]) * (SECONDS[match?.[2]?.[0] ?? "s"] ?? 1) * 1000);
  return milliseconds >= 1000 && milliseconds <= 24 * 3_600_000 ? milliseconds : undefined;
}
