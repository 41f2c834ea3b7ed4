import { stripVTControlCharacters as strip } from "node:util";
import { Chalk } from "chalk";
import fc from "fast-check";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { MarkdownStream } from "../../src/terminal/markdown/stream.ts";
import { renderMarkdown } from "../../src/terminal/markdown.ts";

const plain = new Chalk({ level: 0 });
const colour = new Chalk({ level: 1 });
const render = (text, width = 40, chalk = plain) => renderMarkdown(text, { width, chalk });
const lines = (text, width) => render(text, width).split("\n");
const streamOf = (width = 40, chalk = plain) => new MarkdownStream({ width: () => width, chalk });

function streamed(text, size, width, chalk) {
  const stream = streamOf(width, chalk);
  const taken = [];
  for (let at = 0; at < text.length; at += size) {
    stream.push(text.slice(at, at + size));
    taken.push(...stream.take());
  }
  return [...taken, ...stream.end()].join("\n");
}

const REPLY = `# Export

Stream it, **but** keep \`offsets\` in [the store](https://example.com/s).
About ~5 to ~10 ms, ~~not 50~~.

1. Read in chunks, each small enough to retry on its own
   - [x] measured
   - [ ] tuned

2. Write

   \`\`\`ts
   if (ok) {
   \tsave();

   }
   \`\`\`

> Quoted
>
> - twice

| Mode | Cost |
|---|--:|
| 流式 | 1 |
| batch | 200 |

---
<details>Vec<T> [1]</details>

[1]: https://example.com
`;

describe("a whole text", () => {
  test("every kind of block", () => {
    expect(lines(REPLY, 40)).toEqual([
      "# Export",
      "",
      "Stream it, but keep `offsets` in the",
      "store (https://example.com/s).",
      "About ~5 to ~10 ms, ~~not 50~~.",
      "",
      "1. Read in chunks, each small enough to",
      "   retry on its own",
      "   ◦ [x] measured",
      "   ◦ [ ] tuned",
      "",
      "2. Write",
      "",
      "   ts",
      "     if (ok) {",
      "         save();",
      "",
      "     }",
      "",
      "│ Quoted",
      "│",
      "│ • twice",
      "",
      "Mode  │ Cost",
      "──────┼─────",
      "流式  │    1",
      "batch │  200",
      "",
      "─".repeat(40),
      "<details>Vec<T> [1]</details>",
      "",
      "[1]: https://example.com",
    ]);
  });

  test("a style is closed on every line that it spans", () => {
    expect(render("**aaa *bbb ccc***", 8, colour).split("\n")).toEqual([
      colour.bold("aaa ") + colour.bold.italic("bbb"),
      colour.bold.italic("ccc"),
    ]);
  });

  test("a long line of code keeps every character", () => {
    expect(lines("```\n a  =  '日本語 b'  +  c\n```", 12)).toEqual(["   a  =  ", "↳ '日本語 b'", "↳   +  c"]);
  });

  test("a path stays whole in prose, a list, code and a table", () => {
    const path = "src/export/pipeline/chunked-reader.ts";
    for (const text of [
      `See ${path} now`,
      `- See\n  - ${path}`,
      `~~~\ncat ${path} x\n~~~`,
      `|a|b|\n|-|-|\n|x|${path}|`,
    ]) {
      for (const width of [20, 38]) expect(strip(render(text, width, colour))).toContain(path);
    }
    expect(lines(`- See ${path}`, 38)).toEqual(["• See", ` ${path}`]);
  });

  test("a table wraps its cells, and is stacked when that is not enough", () => {
    const table = "| Option | Reason |\n|-|-|\n| stream | memory stays flat all day |\n| batch | simple |";
    expect(lines(table, 24)).toEqual([
      "Option │ Reason",
      "───────┼────────────────",
      "stream │ memory stays",
      "       │ flat all day",
      "───────┼────────────────",
      "batch  │ simple",
    ]);
    expect(render(table, 15)).toBe(
      "Option: stream\nReason: memory\nstays flat all\nday\n\nOption: batch\nReason: simple",
    );
  });

  test("CRLF and a byte order mark change nothing", () => {
    expect(render(`\ufeff${REPLY.replaceAll("\n", "\r\n")}`)).toBe(render(REPLY));
  });

  test.each(["\x1b[2J", "\x9b2J", "\r", "\u202e", "&#27;[2J", "&#13;", "&#12;", "&#x202e;"])(
    "%j is harmless",
    (bad) => {
      const text = `a${bad}b [a](u${bad}v "t${bad}") ![${bad}](u)\n\n|${bad}|\n|-|\n\n~~~a${bad} b${bad}\n${bad}x\n~~~`;
      const stream = streamOf();
      stream.push(text);
      for (const shown of [stream.preview().join(""), render(text).replaceAll("\n", "")]) {
        expect(shown).not.toMatch(/[\p{Cc}\u202e]/u);
      }
    },
  );

  test.each([
    ["deep quotations", `${">".repeat(5000)} **end**`],
    ["deep lists", `${"- ".repeat(5000)}**end**`],
    ["open brackets", `${"[".repeat(20_000)} **end**`],
    ["open emphasis", `${"*a _b ".repeat(5000)} **end**`],
    ["addresses with endless punctuation", `http://example.com/${".".repeat(30_000)}a **end**`],
    ["huge words", `${"語".repeat(100_000)} **end**`],
    ["texts past the limit", `${"word\n\n".repeat(90_000)} **end**`],
  ])("%s fall back to plain text", (_, text) => {
    expect(render(text).replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
  });

  test("code full of brackets does not make the rest plain", () => {
    expect(render(`\`\`\`\n${"[[1], [2]],\n".repeat(400)}\`\`\`\n**end**`)).toMatch(/^ {2}\[.*\nend$/s);
  });

  test("a long document is rendered like its parts", () => {
    expect(render(Array(60).fill(REPLY).join("\n"))).toBe(Array(60).fill(render(REPLY)).join("\n\n"));
  });
});

describe("a stream", () => {
  test("a block is final once the next has begun, and is previewed until then", () => {
    const stream = streamOf();
    const feed = (chunk) => {
      stream.push(chunk);
      return [stream.take(), stream.preview()];
    };
    expect(feed("Some **bo")).toEqual([[], ["Some **bo"]]);
    expect(feed("ld**\n")).toEqual([[], ["Some bold"]]);
    expect(feed("\n")).toEqual([[], ["Some bold"]]);
    expect(feed("- a\n  - b\n")).toEqual([
      ["Some bold", ""],
      ["• a", "  ◦ b"],
    ]);
    expect(feed("```\none\ntw")).toEqual([["• a", "  ◦ b", "  one"], ["  tw"]]);
    expect(feed("o\n```\n|a|\n|-|\n|b|\n")).toEqual([["  two"], ["a", "─", "b"]]);
    expect(feed("|ccc|\n\nEnd\n")).toEqual([["a", "───", "b", "ccc", ""], ["End"]]);
    expect(stream.end()).toEqual(["End"]);
  });

  test("a long table is final when the next block begins, and a long fence line by line", () => {
    const stream = streamOf();
    const feed = (line) => {
      stream.push(`${line}\n`);
      return stream.take();
    };
    expect(["|a|", "|-|", ...Array(200).fill("| some words |")].flatMap(feed)).toEqual([]);
    expect(["", "```"].flatMap(feed)).toHaveLength(203);
    for (let n = 0; n < 600; n++) expect(feed(`line ${n}`)).toEqual([`  line ${n}`]);
  });

  test("what is not yet final follows a change of width", () => {
    let width = 40;
    const stream = new MarkdownStream({ width: () => width, chalk: plain });
    stream.push("one two three");
    expect(stream.preview()).toEqual(["one two three"]);
    width = 8;
    expect(stream.preview()).toEqual(["one two", "three"]);
    expect(stream.end()).toEqual(["one two", "three"]);
  });

  test.each([1, 7, 100])("in chunks of %i it equals the whole", (size) => {
    expect(streamed(REPLY, size, 30, colour)).toBe(render(REPLY, 30, colour));
  });
});

describe("any text", () => {
  // Each W becomes a word of its own.
  const start = fc.constantFrom("", "", "", "- ", "1. ", "> ", "  ", "   ", "    ", "- [ ] ");
  const rest = fc.constantFrom(
    ...["", "", "", "W", "W W W W W W", "## W", "---", "```", "```W W", "**W** _W_ `W`", "日本語 W 👩‍👩‍👧", "<W W>"],
    ...['[W](W "W")', "![W](W)", "[W]: W", "[^W]: W", "<!-- W -->", "| W | W |\n|-|-|", "| W | W W | W |"],
  );
  const documents = fc.array(fc.tuple(start, start, rest), { maxLength: 14, size: "max" }).map((parts) => {
    let count = 0;
    const source = parts.map((line) => line.join("")).join("\n");
    return source.replaceAll("W", () => `w${count++}x`);
  });
  const check = (predicate) =>
    fc.assert(fc.property(documents, fc.integer({ min: 16, max: 60 }), predicate), { seed: 1, numRuns: 200 });

  test("loses no word and fits the width", () => {
    check((text, width) => {
      const shown = strip(render(text, width, colour));
      for (const line of shown.split("\n")) expect(stringWidth(line)).toBeLessThanOrEqual(width);
      const joined = shown.replace(/[\s│↳]/g, "");
      for (const word of text.match(/w\d+x/g) ?? []) expect(joined).toContain(word);
    });
  });

  test("streams to the same lines", () => {
    check((text, width) => {
      // Whether the parser takes a marker with nothing after it for an item depends on the block before.
      fc.pre(!/(-|1\.) +$/m.test(text));
      expect(streamed(text, 3, width, colour)).toBe(render(text, width, colour));
    });
  });
});
