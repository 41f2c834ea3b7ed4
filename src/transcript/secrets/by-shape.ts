// Secrets that are known by their shape: vendors' tokens and private keys.
import type { Secret } from "./by-place.ts";

/** A token begins a word, or follows an escape such as `\n` or `%3D`. */
const START = String.raw`(?:(?<![A-Za-z\d])|(?<=\\[nrt]|%[\dA-F]{2}))`;

const token = (pattern: RegExp) => new RegExp(`${START}(?<secret>${pattern.source})`, "dg");

/** The `secret` group is masked. Of two matches at one place, the earlier pattern names the kind. */
const PATTERNS: [kind: string, pattern: RegExp][] = [
  ["Anthropic key", token(/sk-ant-[a-z]{2,8}\d\d-[\w-]{20,}|sk-ant-(?=[\w-]{0,40}[A-Z\d])[\w-]{32,}/)],
  ["OpenAI key", token(/sk-(?:proj|svcacct|admin|None)-(?=[\w-]{0,40}[A-Z\d]|[a-z]{32})[\w-]{32,}|sk-[A-Za-z\d]{32,}/)],
  ["OpenRouter key", token(/sk-or-v1-[\da-f]{40,}/)],
  ["Google key", token(/AIza[\w-]{35,}|GOCSPX-[\w-]{24,}|ya29\.[\w.-]{30,}[\w-]|1\/\/0[\w-]{40,}/)],
  ["AWS key", token(/(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}(?![A-Za-z\d])/)],
  [
    "AWS key",
    /(?:secret[_ -]?access[_ -]?key|aws[_ -]?secret(?:[_ -]?key)?|(?:aws_)?session_?token)(?: is)?["'`*\s:=>]{1,12}(?<secret>[A-Za-z\d/+]{40,}=*)/dgi,
  ],
  ["GitHub token", token(/gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{50,}/)],
  [
    "GitLab token",
    token(/gl(?:pat|dt|rt|ptt|cbt|ft|oas|soat|imt|agent)-(?=[\w-]{0,30}[A-Z\d]|[a-z]{20})[\w-]{20,}(?:\.\w\w\.\w{9})?/),
  ],
  ["Slack token", token(/(?:xoxe\.)?(?:xox[abceoprs]|xapp)-\d[A-Za-z\d-]{15,}/)],
  ["Slack webhook", /hooks\.slack\.com\/(?:services|workflows|triggers)\/(?<secret>T[A-Z\d]+\/[\w/]{20,})/dg],
  ["npm token", token(/npm_[A-Za-z\d]{36,}/)],
  ["npm token", /_authToken ?= ?["']?(?<secret>(?=[\w+/=-]{0,40}\d)[\w+/=-]{20,})/dg],
  ["Stripe key", token(/[sr]k_(?:live|test)_[A-Za-z\d]{16,}|whsec_[A-Za-z\d+/]{24,}/)],
  ["Hugging Face token", token(/hf_[A-Za-z\d]{34,}/)],
  ["Linear key", token(/lin_api_\w{32,}/)],
  ["Shopify token", token(/shp(?:at|ca|pa|ss)_[A-Za-z\d]{32,}/)],
  ["SendGrid key", token(/SG\.[\w-]{20,128}\.[\w-]{40,}/)],
  ["1Password token", token(/ops_ey[\w+/-]{100,}=*/)],
  ["PyPI token", token(/pypi-AgE[\w-]{50,}/)],
  ["JWT", /(?:(?<![\w-])|(?<=\\n|%3D|%20))(?<secret>eyJ[\w-]{8,}\.(?:eyJ|e30)[\w-]*\.[\w-]*)/dg],
  [
    "bearer token",
    /\b(?:[Bb]earer|BEARER|[Aa]uthorization["']?: ?["']?[Tt]oken)[ \t]{1,4}(?<secret>(?![A-Z_\d]{0,60}_[A-Z_\d]{0,60}\b|[a-z]+(?:[/_.-][a-z]+\d?){1,9}\b(?![\w-]))(?=[\w.~+/-]{0,60}\d|[A-Za-z]{32})[\w.~+/-]{15,}[\w+/-]=*)/dg,
  ],
  ["password", /[Aa]uthorization["']?: ?["']?Basic (?<secret>(?=[a-z]{0,9}[A-Z\d])[A-Za-z\d+/]{12,}=*)/dg],
];

const KEY_BEGIN = /-{4,5} ?BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}/g;
const KEY_END = /-{4,5} ?END [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}/;
/** The next line of a key that may be quoted, numbered, commented out or inside a string. */
const KEY_LINE =
  /(?:[\s>"'#,:|→]|(?<=\n)-(?! )|\b\d{1,6}(?=[\s:|→])|\\[nr]|\+ |\/\/ ){0,80}(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,200}|(?<data>[A-Za-z\d+/=]{20,}))/y;
const KEY_STUB = /(?:\r?\n|\\n)[ \t>]{0,40}[A-Za-z\d+/=]{1,19}(?=\.\.\.|…|\r?\n|\\n|$)/y;

/** Whole key blocks, or as much as there is of one. A header with no key under it is only prose. */
function* privateKeys(text: string): Generator<Secret> {
  const begins = [...text.matchAll(KEY_BEGIN)];
  for (const [index, begin] of begins.entries()) {
    const from = begin.index + begin[0].length;
    const block = text.slice(from, begins[index + 1]?.index);
    let end = 0;
    KEY_LINE.lastIndex = 0;
    for (let line = KEY_LINE.exec(block); line; line = KEY_LINE.exec(block)) {
      if (line.groups?.data) end = KEY_LINE.lastIndex;
    }
    const close = KEY_END.exec(block);
    const rest = close && block.slice(end, close.index);
    // Lines may carry prefixes of any kind, as in a diff or a numbered listing. Sentences are not part of a key.
    const isKey =
      rest !== null && (end > 0 || /[A-Za-z\d+/]{20}/.test(rest)) && !/\b[a-z]{2,12} [a-z]{2,12} /.test(rest);
    KEY_STUB.lastIndex = end;
    if (close && isKey) end = close.index + close[0].length;
    else if (end > 0 && KEY_STUB.test(block)) end = KEY_STUB.lastIndex;
    if (end > 0) yield { start: begin.index, end: from + end, kind: "private key" };
  }
}

function* matches(text: string, kind: string, pattern: RegExp): Generator<Secret> {
  for (const match of text.matchAll(pattern)) {
    const [start, end] = match.indices?.groups?.secret ?? [];
    if (start !== undefined && end !== undefined) yield { start, end, kind };
  }
}

export function secretsByShape(text: string): Secret[] {
  return [...privateKeys(text), ...PATTERNS.flatMap(([kind, pattern]) => [...matches(text, kind, pattern)])];
}
