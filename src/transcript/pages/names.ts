export const PAGES = ["plan", "checkpoint", "decisions", "transcript"] as const;
