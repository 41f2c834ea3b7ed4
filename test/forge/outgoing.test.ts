import fc from "fast-check";
import { remark } from "remark";
import remarkGfm from "remark-gfm";
import { visit } from "unist-util-visit";
import { expect, test } from "vitest";
import { defuse, defuseLine, defuseMarkdown } from "../../src/forge/outgoing.ts";

const LIVE = /(?<![a-z\d])@\w|#\d+(?![a-z\d])|(?<![a-z\d])(?:gh-|!)\d+(?![a-z\d])|\/issues\/\d/i;
const parser = remark().use(remarkGfm);
const shown = (text) => text.replaceAll("\u2060", "·");

const PARTS = [
  ...["@", "@codex", "#", "#12", "1", "GH-", "!", "o/r", "https://h.invalid/", "/issues/", "www.", "a", "x"],
  ...["&", "&#64;", "&#x23;", "&commat;", "&#49;", "&#96;", "&amp;", ";", "\\", "`", "`", "``", "```", "~~~"],
  ...["<", ">", "<!--", "-->", "<b>", "<!-- botference:end -->", "[", "]", "(", ")", "](", "]:", '"', "|", "\n|-|-|\n"],
  ...["*", "_", "$", " ", " ", "    ", "\t", "\n", "\n", "\n\n", "\r", "- ", "> "],
];
const texts = fc.array(fc.constantFrom(...PARTS), { maxLength: 14, size: "max" }).map((parts) => parts.join(""));
const runs = { seed: 5, numRuns: 1500 };

test.each([
  ["ask @codex and (@org/team)", "ask codex and (org/team)"],
  ["Fixes #12, o/r#3, GH-4 and !5", "Fixes # 12, o/r# 3, GH- 4 and ! 5"],
  ["closes https://h.invalid/o/r/issues/9", "closes https://h.invalid/o/r/issues/ 9"],
  ["&#64;codex &commat;codex #@12", "&# 64;codex & commat;codex # 12"],
  ["mail me@example.invalid on C# @ noon, high-5, #12ab", "mail me@example.invalid on C# @ noon, high-5, #12ab"],
])("plain text: %s", (text, defused) => {
  expect(defuse(text)).toBe(defused);
});

test("no plain text stays live, and defusing twice changes nothing more", () => {
  const harmless = (text) => {
    expect(defuse(text)).not.toMatch(LIVE);
    expect(defuse(defuse(text))).toBe(defuse(text));
  };
  fc.assert(fc.property(texts, harmless), runs);
});

test.each([
  ["**@codex** fixes #12 and &#64;claude, GH\\-4", "**@·codex** fixes #·12 and @·claude, GH-·4"],
  ["Run `npm i @types/node` for `#12`.", "Run `npm i @types/node` for `#12`."],
  ["Closes https://h.invalid/o/r/issues/9.", "Closes `https://h.invalid/o/r/issues/9`."],
  ["See [the docs](https://h.invalid/a#b), a < b", "See [the docs](https://h.invalid/a#b), a < b"],
  ["![x](https://h.invalid/a.png)", "!·[x](https://h.invalid/a.png)"],
  ["~~~py\n@cache\n```", "````py\n@cache\n```\n````"],
  ["- a\n  ```\n  @b\n  ```", "- a\n```\n@b\n```"],
  ["[`]:`", "&lsqb;`]:`"],
  ["<!-- open", "&lt;!-- open"],
])("Markdown: %j", (text, defused) => {
  expect(shown(defuseMarkdown(text))).toBe(defused);
});

test.each([
  ["defuseMarkdown", (text) => defuseMarkdown(text)],
  ["defuseLine", (text) => `- Said: ${defuseLine(text)} and ${defuseLine(text)}`],
])("a Markdown parser finds nothing live, hidden or left open after %s", (_name, embed) => {
  const harmless = (text) => {
    const defused = embed(text);
    expect(defused).not.toContain("<!-- botference:");
    const tree = parser.parse(`${defused}\n\n<!-- after -->`);
    expect(tree.children.pop()).toMatchObject({ type: "html", value: "<!-- after -->" });
    visit(tree, (node) => {
      expect(["html", "image", "definition"]).not.toContain(node.type);
      if (node.type === "text") expect(node.value, defused).not.toMatch(LIVE);
      if (node.type === "link") expect(node.url, defused).not.toMatch(/\/issues\/\d/);
    });
  };
  fc.assert(fc.property(texts, harmless), runs);
});

test.each(["@", "`", "` ", "\\", "](", "<", "<http://", "<!-- ", " ", "-", "|", "#1", "1", "&", "```\n", "a://"])(
  "half a megabyte of %j is got through",
  (unit) => {
    const text = `|-|\n\`${unit.repeat(500_000 / unit.length)}\` end`;
    expect(defuse(text)).toMatch(/end$/);
    expect(defuseMarkdown(text).slice(-300)).toContain("end");
  },
);
