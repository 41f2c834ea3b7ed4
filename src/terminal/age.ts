const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const UNITS = [
  ["y", 365 * DAY],
  ["mo", 30 * DAY],
  ["d", DAY],
  ["h", 60 * MINUTE],
  ["m", MINUTE],
] as const;

/** `5m ago`, `3d ago`. A teammate's clock may be ahead, so the future is `just now` too. */
export function formatAge(iso: string, now: Date | number): string {
  const age = Number(now) - Date.parse(iso);
  const unit = UNITS.find(([, length]) => age >= length);
  return unit ? `${Math.floor(age / unit[1])}${unit[0]} ago` : "just now";
}
