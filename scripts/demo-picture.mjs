// Runs `bf demo` in a real terminal (tmux), and draws what it left there as docs/demo.svg.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import stringWidth from "string-width";

const root = fileURLToPath(new URL("..", import.meta.url));
const COLUMNS = 104;
/** The picture ends where the demo's second half begins. */
const LAST_WORDS = "Say the team has approved it";
const CELL = { width: 8.4, height: 18 };
const MARGIN = 20;
const TITLE_BAR = 28;
const COLOURS = { 31: "#ff7b72", 32: "#7ee787", 33: "#e3b341", 34: "#79c0ff", 35: "#d2a8ff", 36: "#56d4dd" };
const PLAIN = { bold: false, dim: false, italic: false, colour: undefined };
const STYLES = {
  0: PLAIN,
  1: { bold: true },
  2: { dim: true },
  3: { italic: true },
  22: { bold: false, dim: false },
  23: { italic: false },
  39: { colour: undefined },
};

function runDemo() {
  const home = mkdtempSync(join(tmpdir(), "bf-picture-"));
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home, LANG: "C.UTF-8", SHELL: "/bin/sh" };
  const tmux = (...args) =>
    execFileSync("tmux", ["-u", "-S", join(home, "socket"), "-f", "/dev/null", ...args], {
      cwd: home,
      env: { ...env, NODE: process.execPath, BF: join(root, "bin/bf.js") },
      encoding: "utf8",
      timeout: 300_000,
    });
  try {
    const script = '"$NODE" "$BF" demo --fast; echo $? > exit; tmux wait-for -S done; read _';
    tmux("new-session", "-d", "-x", String(COLUMNS), "-y", "50", script);
    try {
      tmux("wait-for", "done");
      const screen = tmux("capture-pane", "-p", "-e", "-S", "-");
      const failed = readFileSync(join(home, "exit"), "utf8").trim() !== "0" || !screen.includes(LAST_WORDS);
      if (failed) throw new Error(`bf demo did not run to its end:\n${screen}`);
      const shown = screen.slice(0, screen.lastIndexOf("\n", screen.indexOf(LAST_WORDS))).trimEnd();
      if (shown.includes("bf-picture-") || shown.includes(root)) throw new Error(`bf demo printed a path:\n${shown}`);
      return shown;
    } finally {
      tmux("kill-server");
    }
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

/** Each run of text is placed and sized by its columns, so that the picture holds in any monospace font. */
function textOf(lines) {
  const escaped = (text) => text.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`);
  let style = PLAIN;
  return lines.flatMap((line, row) => {
    let column = 0;
    return line.split(/\p{Cc}\[([\d;]*)m/u).flatMap((part, index) => {
      if (index % 2 === 1) {
        for (const code of part.split(";").map(Number)) {
          style = { ...style, ...(code in COLOURS ? { colour: COLOURS[code] } : STYLES[code]) };
        }
        return [];
      }
      const text = part.trim();
      const start = column + part.indexOf(text);
      column += stringWidth(part);
      if (text === "") return [];
      const attributes = [
        `x="${(MARGIN + start * CELL.width).toFixed(1)}" y="${TITLE_BAR + MARGIN + (row + 0.5) * CELL.height}"`,
        `textLength="${(stringWidth(text) * CELL.width).toFixed(1)}"`,
        style.colour && `fill="${style.colour}"`,
        style.bold && 'font-weight="bold"',
        style.italic && 'font-style="italic"',
        style.dim && 'opacity=".65"',
      ];
      return [`<text ${attributes.filter(Boolean).join(" ")}>${escaped(text)}</text>`];
    });
  });
}

const lines = runDemo().split("\n");
const width = COLUMNS * CELL.width + 2 * MARGIN;
const height = lines.length * CELL.height + TITLE_BAR + 2 * MARGIN;
const svg = [
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">`,
  "<title>A run of bf demo: two scripted seats debate, draft and review a plan, one commit a turn</title>",
  '<rect width="100%" height="100%" rx="8" fill="#0d1117"/>',
  ...[31, 33, 32].map((code, index) => `<circle cx="${26 + 20 * index}" cy="20" r="6" fill="${COLOURS[code]}"/>`),
  `<g font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14" fill="#e6edf3" xml:space="preserve">`,
  ...textOf(lines),
  "</g>",
  "</svg>\n",
];
writeFileSync(join(root, "docs/demo.svg"), svg.join("\n"));
console.log(`Wrote docs/demo.svg: ${lines.length} lines.`);
