// Lays out the foot of the room with Ink. The console paints the lines: Ink's own painter clears the scrollback when
// its output fills the window, and shows nothing live where CI is set.
import type { ChalkInstance } from "chalk";
import { Box, renderToString, Text } from "ink";
import type { ReactNode } from "react";
import { oneLine } from "../../base/text.ts";
import { formatAge } from "../age.ts";
import { widthOf } from "../markdown/wrap.ts";
import type { Editor } from "./editor.ts";
import { cursorMark } from "./input.ts";
import type { Panel, PanelRow } from "./panel.ts";

const MAX_PANEL_ROWS = 14;
/** With fewer columns than this for the session's name, the terms get a row of their own. */
const MIN_LEFT = 16;

function linesOf(node: ReactNode, columns: number): string[] {
  return renderToString(node, { columns }).split("\n");
}

/** One row. The left side is cut short to make room for the right. */
function Row({ left, right = "" }: { left: string; right?: string }) {
  return (
    <Box justifyContent="space-between" columnGap={2} height={1}>
      <Box flexShrink={1} minWidth={0}>
        <Text wrap="truncate">{left || " "}</Text>
      </Box>
      {right !== "" && (
        <Box flexShrink={0}>
          <Text>{right}</Text>
        </Box>
      )}
    </Box>
  );
}

export interface StatusLine {
  place: string;
  terms: string;
  seats: string;
  /** Which keys matter now, the most useful first. */
  keys: string[];
}

export function statusLines(chalk: ChalkInstance, width: number, { place, terms, seats, keys }: StatusLine): string[] {
  const fits = widthOf(terms) + MIN_LEFT + 2 <= width;
  const room = width - widthOf(seats.replace(/\p{Cc}\[\d+m/gu, "")) - 2;
  const hints = keys.filter((_, index) => widthOf(keys.slice(0, index + 1).join(" · ")) <= room).join(" · ");
  return linesOf(
    <Box flexDirection="column">
      <Row left={chalk.dim(place)} right={fits ? chalk.dim(terms) : ""} />
      {!fits && <Row left={chalk.dim(terms)} />}
      <Row left={seats} right={hints && chalk.dim(hints)} />
    </Box>,
    width,
  );
}

export function panelLines(chalk: ChalkInstance, width: number, height: number, panel: Panel, open?: string): string[] {
  const { rows, selected, filing } = panel;
  const room = Math.max(1, Math.min(MAX_PANEL_ROWS, height - 4));
  const at = rows.findIndex((row) => "session" in row && row.session === selected);
  const first = Math.max(0, Math.min(at - Math.floor(room / 2), rows.length - room));
  const field = (label: string, editor: Editor) =>
    `${chalk.bold(label)} ${editor.rows(Math.max(4, width - label.length - 14), 1, cursorMark).rows[0]}`;
  const rowOf = (row: PanelRow) => {
    if ("project" in row) return <Row key={`/${row.project}`} left={chalk.bold(oneLine(row.project, 80))} />;
    const { name, title, stage, archived, updatedAt, problem } = row.session;
    const label = `${oneLine(title) || name}${name === open ? " (open)" : ""}`;
    const age = formatAge(updatedAt, Date.now()).padStart(8);
    const facts = problem ? "unreadable" : `${archived ? "archived" : stage}  ${age}`;
    const left = row.session === selected ? chalk.cyan.bold(`❯ ${label}`) : `  ${label}`;
    return <Row key={name} left={left} right={width > 40 ? chalk.dim(facts) : ""} />;
  };
  const keys = filing
    ? "Enter files it · Tab completes · empty for the Inbox · Esc cancels"
    : "↑↓ move · Enter resumes · Tab files · Esc closes";
  const none = panel.filter.text ? "No session matches." : "There are no sessions yet.";
  const more = rows.length - first - room;
  return linesOf(
    <Box flexDirection="column" borderStyle="round" paddingX={1}>
      <Row
        left={filing ? field("File under:", filing) : field("Find:", panel.filter)}
        right={more > 0 ? chalk.dim(`↓ ${more}`) : ""}
      />
      {rows.slice(first, first + room).map(rowOf)}
      {rows.length === 0 && <Row left={panel.isLoading ? "…" : none} />}
      <Row left={chalk.dim(keys)} />
    </Box>,
    width,
  );
}
