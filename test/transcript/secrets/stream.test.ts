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

test("a paragraph goes out once it is whole", () => {
  const stream = new MaskedStream();
  const sent = ["One", " two.\n\nThr", "ee."].map((piece) => stream.push(piece));
  expect([...sent, stream.flush()]).toEqual(["", "One two.\n", "", "\nThree."]);
});
