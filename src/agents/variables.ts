/** Set to `1` for a seat's CLI and all that it starts, so that a `bf` among them can tell. */
export const SEAT_VARIABLE = "BF_SEAT";

/** See `HistoryServer`. */
export const UNREADABLE_VARIABLE = "BF_UNREADABLE";
