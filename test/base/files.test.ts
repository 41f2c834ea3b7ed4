import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { decodeText, readText, readTextOrPipe } from "../../src/base/files.ts";
import { scratchDir, writeFiles } from "../support/scratch.ts";

const TEXT = "Première 日本語 😀\nline\n";
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const source = { name: "It", limit: 100 };

test.each([
  ["UTF-8", Buffer.from(TEXT)],
  ["a byte order mark and CRLF", Buffer.from(`\ufeff${TEXT.replaceAll("\n", "\r\n")}`)],
  ["CR", Buffer.from(TEXT.replaceAll("\n", "\r"))],
  ["UTF-16", utf16(TEXT)],
  ["big-endian UTF-16", utf16(TEXT).swap16()],
])("%s reads the same", (_, bytes) => {
  expect(decodeText(bytes)).toBe(TEXT);
});

test("what would lose characters is refused, but a replacement character in UTF-8 is text", () => {
  const damaged = [Buffer.from("Première", "latin1"), utf16(TEXT).subarray(0, -1), Buffer.from("a\0b")];
  expect(damaged.map(decodeText)).toEqual([undefined, undefined, undefined]);
  expect(decodeText(Buffer.from("a\ufffd"))).toBe("a\ufffd");
});

test.each([readText, readTextOrPipe])("%o reads up to the limit, and names what it cannot read", async (reader) => {
  const dir = scratchDir();
  writeFiles(dir, { full: "x".repeat(100), over: "x".repeat(101) });
  const read = async (name) => reader(join(dir, name), source);
  expect([await read("full"), await read("none"), await read("full/none")]).toEqual([
    "x".repeat(100),
    undefined,
    undefined,
  ]);
  await expect(read("over")).rejects.toMatchObject({ code: "too-large" });
  await expect(read(".")).rejects.toThrow("it is a folder");
});

test("a pipe is read only where one is expected, and an endless one is refused", async () => {
  const pipe = join(scratchDir(), "pipe");
  execFileSync("mkfifo", [pipe]);
  expect(() => readText(pipe, source)).toThrow("not an ordinary file");
  const [text] = await Promise.all([readTextOrPipe(pipe, source), writeFile(pipe, TEXT)]);
  expect(text).toBe(TEXT);
  await expect(readTextOrPipe("/dev/zero", source)).rejects.toMatchObject({ code: "too-large" });
});
