import { oneLine, plural } from "../../base/text.ts";
import { columns, lines } from "../../terminal/format.ts";
import type { Screen } from "../../terminal/screen.ts";
import { actionOf } from "../../transcript/describe.ts";
import { openFindings } from "../../transcript/standing.ts";
import type { changeSeats, listSeats } from "./seat.ts";

type SeatRow = Awaited<ReturnType<typeof listSeats>>["json"]["seats"][number];
type SeatChanged = Awaited<ReturnType<typeof changeSeats>>;

export function seatsText({ chalk }: Screen, seats: SeatRow[]): string {
  const [heading = "", ...rows] = columns([
    ["Seat", "Agent", "Model", "Effort", "Role"],
    ...seats.map(({ name, agent, model, effort, role, lead, installed }) => [
      `@${name}${lead ? " (lead)" : ""}`,
      `${oneLine(agent, 32)}${installed ? "" : " (not installed)"}`,
      model ?? "-",
      effort ?? "-",
      oneLine(role ?? "-", 200),
    ]),
  ]);
  return lines([chalk.dim(heading), ...rows]);
}

export function seatChangeText(screen: Screen, { json, session, entry }: SeatChanged): string {
  const table = seatsText(screen, json.seats);
  if (entry?.kind !== "seat") return `The seat is like that already.\n\n${table}`;
  const left = openFindings(session).filter(
    ({ raised }) => raised.kind === "review" && raised.by === entry.seat,
  ).length;
  const notes = [
    `${oneLine(actionOf(session, entry), 600).replace(/^./, (first) => first.toUpperCase())}.`,
    (entry.change === "add" || entry.change === "fill") && "It is briefed from the log at its first turn.",
    entry.change === "remove" && left > 0 && `The next reviewer takes over its ${plural(left, "open finding")}.`,
    entry.change === "remove" && session.seats.length === 1 && "With one seat left, a fresh chat of it reviews.",
  ];
  return `${notes.filter(Boolean).join(" ")}\n\n${table}`;
}
