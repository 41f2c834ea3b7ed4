/** Set to `1` for a seat's CLI and all that it starts, so that a `bf` among them can tell. */
export const SEAT_VARIABLE = "BF_SEAT";

/** The argument at which bin/cache.js runs the history server, and the tools that it then has. */
export const HISTORY_FLAG = "--serve-history";
export const HISTORY_TOOLS = ["git_log", "git_show", "git_diff", "git_blame"] as const;
