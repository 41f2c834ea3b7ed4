import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fileNameStems, planTopic, recordPhrase, scoreByWords } from "../../src/why/relevance.ts";
import { planText } from "../support/council.ts";

/** Each item is its parts: its words, then any reason and rejected options. */
function planOf(title, text, files, ...items) {
  const stems = fileNameStems(files);
  const topic = planTopic(title, text, stems);
  const worded = items.map((parts) => ({
    name: parts[0],
    phrases: parts.map((part) => recordPhrase(part, [text, ...items.flat()].join("\n"), stems)),
  }));
  return { topic, items: worded };
}

const found = (question, plans, options) =>
  [...scoreByWords(question, plans, options)].sort((a, b) => b[1] - a[1]).map(([{ name }]) => name);

const MEMORY = "We should never load the whole table into memory, because that would not work without more servers.";
const EXPORT = planOf(
  "How should exports work?",
  planText(),
  [],
  [MEMORY],
  ["Do NOT add Redis."],
  ["Push progress over the socket", "It is already open", "Polling"],
);
const FORCED = "ky.retry() forced retries do not consume the budget";
const RETRY = planOf(
  "How should we add a retry budget to ky, without breaking anything?",
  readFileSync(new URL("../support/sample-replies/05-claude-draft.md", import.meta.url), "utf8"),
  ["source/core/Ky.ts", "source/types/retry.ts", "readme.md"],
  [FORCED, "Token refresh must work during an outage", "Charging all retries"],
  ["Keep it per instance."],
);

test.each([
  "How should login work?",
  "How should we add dark mode, without breaking anything?",
  "Should admins be able to delete accounts without asking first? I would NOT allow that.",
  "What would it take to support plugins? It should work with the existing tests.",
  "Do NOT Change The Logo",
  "Plan the implementation of a settings page",
  "Why is the build so slow?",
  "hi",
  "",
])("with one or two plans, a question about something else finds nothing: %s", (question) => {
  for (const plans of [[EXPORT], [RETRY], [EXPORT, RETRY]]) expect(found(question, plans)).toEqual([]);
});

test.each([
  ["Offer a JSON export of the table", MEMORY],
  ["Exporting is slow. What can we do?", MEMORY],
  ["Can the report page load the whole table in memory?", MEMORY],
  ["should we cache sessions in redis?", "Do NOT add Redis."],
  ["Would polling do for the dashboard?", "Push progress over the socket"],
  ["Uploads need retries too", FORCED],
  ["Should a token refresh go ahead during an outage?", FORCED],
])("a question on the same subject finds the record: %s", (question, wanted) => {
  expect(found(question, [EXPORT, RETRY])[0]).toBe(wanted);
});

test("a record that is matched by its own words does not bring the rest of its plan", () => {
  expect(found("Should sessions go in Redis?", [EXPORT])).toEqual(["Do NOT add Redis."]);
});

test.each([
  [
    "Wie soll der Export laufen?",
    "# Export in Blöcken\n\nDer Export liest Blöcke.",
    "Wir sollten niemals die ganze Tabelle laden.",
    "Sollten wir Exporte komprimieren?",
    "Wie sollten wir die Anmeldung bauen?",
  ],
  [
    "Как должен работать экспорт?",
    "# Экспорт по частям\n\nПамять при экспорте не растёт.",
    "Никогда не нужно загружать всю таблицу.",
    "Нужно ли сжимать файлы экспорта?",
    "Как должен работать вход, и нужно ли это?",
  ],
  [
    "导出应该如何工作？",
    "# 分块导出\n\n导出时内存不变。",
    "我们不应该把整个表加载到内存。",
    "我们需要压缩导出的文件吗？",
    "我们应该如何实现登录？",
  ],
  [
    "エクスポートはどうすべきですか",
    "# 分割エクスポート\n\nエクスポートは少しずつ読む。",
    "テーブル全体を読み込んではいけません。",
    "エクスポートを圧縮できますか",
    "ログインはどうすべきですか",
  ],
  [
    "내보내기는 어떻게 해야 합니까",
    "# 분할 내보내기\n\n내보내기는 조금씩 읽는다.",
    "테이블 전체를 읽으면 안 됩니다.",
    "내보내기를 압축할까요",
    "로그인은 어떻게 해야 합니까",
  ],
])("it needs no knowledge of the language: %s", (title, plan, ruling, same, other) => {
  const plans = [planOf(title, plan, [], [ruling])];
  expect(found(same, plans)).toEqual([ruling]);
  expect(found(other, plans)).toEqual([]);
});

test("a name that most plans have says nothing", () => {
  const plans = Array.from({ length: 40 }, (_, n) => planOf(`Plan ${n}`, "", [], [`Keep Acme small, says team${n}x.`]));
  expect(found("Should Acme have a logo?", plans)).toEqual([]);
  expect(found("Should Acme have a logo?", plans.slice(0, 1))).toHaveLength(1);
  expect(found("acme", plans, { isSearch: true })).toHaveLength(40);
});

test("a search finds a plain word, and still not another subject", () => {
  expect(found("memory", [EXPORT], { isSearch: true })).toEqual([MEMORY]);
  expect(found("why no socket", [EXPORT], { isSearch: true })).toEqual(["Push progress over the socket"]);
  expect(found("should we use kafka", [EXPORT], { isSearch: true })).toEqual([]);
  expect(found("?", [EXPORT], { isSearch: true })).toEqual([]);
});
