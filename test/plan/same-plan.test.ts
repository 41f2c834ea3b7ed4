import { expect, test } from "vitest";
import { isSamePlan } from "../../src/plan/same-plan.ts";
import { planText } from "../support/council.ts";

const generic = (title, ...tasks) =>
  `${title}\n\n## Tasks\n\n${tasks.map((task, at) => `- [ ] T${at + 1}. ${task}\n  - Verify: \`npm test\`\n`).join("")}`;
const CACHE = ["Add a store for the tide tables", "Read through the store"];
const LOGIN = ["Add a page to log in", "Send the link by e-mail"];

test.each([
  ["another approach", planText(), planText("Write Parquet, a group of rows at a time.")],
  ["CRLF, a BOM and ticks", planText(), `\uFEFF${planText().replaceAll("\n", "\r\n").replaceAll("[ ]", "[x]")}`],
  ["new tasks before the old", generic("# Plan", ...CACHE), generic("# PLAN", ...LOGIN, ...CACHE)],
  ["no title, and a sentence more", "Cache the tides. Add a store.", "Cache the tides. Add a store. Expire it."],
  ["a title alone", "# Tides\n", "# Tides"],
])("one plan: %s", (_, one, other) => {
  expect([isSamePlan(one, other), isSamePlan(other, one)]).toEqual([true, true]);
});

test.each([
  ["one title and outline", generic("# Implementation Plan", ...CACHE), generic("# Implementation Plan", ...LOGIN)],
  ...["# Implementation Plan", ""].map((title) => [
    `one long preamble under "${title}"`,
    ...[CACHE, LOGIN].map((tasks) =>
      generic(
        `${title}\n\n> Build this plan a task at a time, and write each test before the code. Commit after each.`,
        ...tasks,
      ),
    ),
  ]),
  ["no title", generic("", ...CACHE), generic("", ...LOGIN)],
  ["another title over one template", planText(), planText().replace("Chunked export", "Chunked import")],
  [
    "another script",
    generic("# 计划", "缓存潮汐表的全部数据，每天午夜过期"),
    generic("# 计划", "添加登录页面，并通过邮件发送链接"),
  ],
  ["a title alone", "# Plan\n", generic("# Plan", ...CACHE)],
])("two plans: %s", (_, one, other) => {
  expect([isSamePlan(one, other), isSamePlan(other, one)]).toEqual([false, false]);
});
