import { expect, test } from "vitest";
import { MaskedStream } from "../../../src/transcript/secrets/stream.ts";
import { agree, council } from "../../support/council.ts";

const [TOKEN, PASSWORD, KEY] = [`ghp_${"x7Kq".repeat(9)}`, "w8Zr2vQx5Lm", "MIIEv7Qx".repeat(8)];
const BLOCK = `-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n${KEY}\n-----END PGP PRIVATE KEY BLOCK-----`;
const REPLY = `It sends ${TOKEN}.\n\nThe URL is postgres://app:${PASSWORD}@db.example.com/app.\n\n${BLOCK}\n\nRotate them.`;

test.each([[[]], [["--json"]]])("a reply that streams into a pipe is masked, with the options %j", async (options) => {
  const { ok } = council({ claude: [[{ text: `Trying ${TOKEN}`, phase: "commentary" }, agree(REPLY)]] });
  const { stdout, stderr } = await ok("ask", "@claude", "Why?", ...options);
  expect(stdout + stderr).toMatch(/It sends \[masked.*app:\[masked.*\[masked: private key.*Rotate them/s);
  expect(stdout + stderr).toContain("Trying [masked");
  expect(stdout + stderr).not.toMatch(/x7Kq|w8Zr|MIIE/);
});

function streamed(pieces) {
  const stream = new MaskedStream();
  return [...pieces.map((piece) => stream.push(piece)), stream.flush()];
}

test("plain words go out at once, and any other waits for its end", () => {
  const pieces = ["One", " two.", " 导出", "很慢。", " See src/", "a.ts", " now\r", "\n"];
  expect(streamed(pieces)).toEqual(["One", " two.", " 导出", "很慢。", " See ", "", "src/a.ts ", "now\r\n", ""]);
});

test.each([1, 2, 3, 5, 8, 13, 40])("no secret gets out in pieces of %i characters", (size) => {
  const reply = `Run mysql --password ${PASSWORD} with GPG_PASSPHRASE="blue moon rising" set.\n${REPLY}`;
  const sent = streamed(reply.match(new RegExp(`.{1,${size}}`, "gs"))).join("");
  expect(sent).not.toMatch(/x7K|w8Z|8Zr|MIIE|blue|moon/);
  expect(sent).toMatch(/^Run mysql .* set\.\nIt sends .*@db\.example\.com.*Rotate them\.$/s);
});
