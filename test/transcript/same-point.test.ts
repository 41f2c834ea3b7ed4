import { expect, test } from "vitest";
import { samePointFinder } from "../../src/transcript/same-point.ts";

const reader = { title: "Missing test", detail: "Nothing covers reader.ts." };
const verdict = { title: "T2 is only partly built", detail: "(reader.ts:3)", task: "T2" };

test.each([
  [{ title: "missing  `test`." }, [reader]],
  [{ ...reader, detail: "Neither reader.ts nor writer.ts has one." }, [reader]],
  [{ ...reader, detail: "Nothing covers writer.ts." }, []],
  [{ ...reader, title: "Missing tests" }, []],
  [{ ...verdict, detail: "(writer.ts:9)" }, [verdict]],
])("the findings that make the same point as %j", (finding, same) => {
  expect(samePointFinder([reader, verdict])(finding)).toEqual(same);
});
