// History is permanent, so credentials and this machine's paths are taken out of a text before it is committed.
import { pathToFileURL } from "node:url";
import { type Found, findCredentials } from "./credentials.ts";

const RULE_PREFIX = "@secretlint/secretlint-rule-";
/** The comment filter would let a text switch masking off. The others report more or less than the credential. */
const RULES_LEFT_OUT = ["filter-comments", "basicauth", "database-connection-string", "aws", "gcp", "privatekey"];
/** It takes whatever follows `_authToken=` for a token. */
const REPORT_LEFT_OUT = "Npmrc_authToken";
const KINDS: Record<string, string> = {
  "1password": "1Password token",
  anthropic: "Anthropic key",
  github: "GitHub token",
  linear: "Linear key",
  npm: "npm token",
  openai: "OpenAI key",
  sendgrid: "SendGrid key",
  shopify: "Shopify token",
  slack: "Slack token",
};
/** Every token that the preset knows is one long word. */
const LONG_WORD = /[\w.+/=-]{24,}/g;
const MAX_WORD = 4000;
/** secretlint compares every report with every other, so it is given little at a time. */
const BATCH = 500;

async function loadScanner() {
  const [{ lintSource }, { rules }] = await Promise.all([
    import("@secretlint/core"),
    import("@secretlint/secretlint-rule-preset-recommend"),
  ]);
  const used = rules.filter(({ meta }) => !RULES_LEFT_OUT.includes(meta.id.replace(RULE_PREFIX, "")));
  const config = { rules: used.map((rule) => ({ id: rule.meta.id, rule })) };
  return async (content: string) => {
    const source = { content, filePath: "text", contentType: "text" } as const;
    const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
    return messages.filter(({ messageId }) => messageId !== REPORT_LEFT_OUT);
  };
}

let scanner: ReturnType<typeof loadScanner> | undefined;

/** Loads the rules while the seats are still thinking. A failure to load is reported by `maskText`. */
export function warmUpMask(): void {
  scanner ??= loadScanner();
  scanner.catch(() => {});
}

/** What secretlint finds in the long words that hold no known credential. Most texts have none, and never load it. */
async function findWithSecretlint(text: string, known: Found[]): Promise<Found[]> {
  const covered = new Set(known.map(({ start, end }) => `${start}-${end}`));
  const words = [...text.matchAll(LONG_WORD)].filter(
    ({ 0: word, index }) => /\d|[A-Za-z]{24}/.test(word) && !covered.has(`${index}-${index + word.length}`),
  );
  const found: Found[] = [];
  for (let next = 0; next < words.length; ) {
    const batch: { offset: number; index: number }[] = [];
    let content = "";
    for (let word = words[next]; word && batch.length < BATCH && content.length < BATCH * 100; word = words[++next]) {
      batch.push({ offset: content.length, index: word.index });
      content += `${word[0].slice(0, MAX_WORD)}\n`;
    }
    scanner ??= loadScanner();
    for (const { range, ruleId } of await (await scanner)(content)) {
      const word = batch.findLast(({ offset }) => offset <= range[0]);
      const shift = word ? word.index - word.offset : 0;
      const kind = KINDS[ruleId.replace(RULE_PREFIX, "")] ?? "credential";
      found.push({ start: range[0] + shift, end: range[1] + shift, kind });
    }
  }
  return found;
}

function relativePaths(text: string, root: string): string {
  const folder = root.replace(/[\\/]+$/, "");
  if (folder === "") return text;
  const spellings = [folder, folder.replaceAll("\\", "/"), pathToFileURL(folder).pathname];
  const anyOf = spellings.map((path) => path.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  const before = String.raw`(?<=^|[\s"'\x60(<[=,;|“‘—]|(?:^|\s)[*_]{1,3}|\w:)(?:file://(?:localhost)?)?`;
  const after = String.raw`(?:(?<inside>[\\/]+(?=[\p{L}\d_.@$*[({+~-]))|/|(?=$|[\s"'\x60)>\],;:!?*|”’]|(?<stop>\.)(?:\s|$)))`;
  return text.replace(new RegExp(`${before}(?:${anyOf})${after}`, "gu"), (path, inside, stop) =>
    inside ? "" : stop || path.endsWith("/") ? "./" : ".",
  );
}

/** `masked` names each kind of credential that was found. With `root`, paths into that folder become relative. */
export async function maskText(text: string, root?: string): Promise<{ text: string; masked: string[] }> {
  const source = root === undefined ? text : relativePaths(text, root);
  const known = findCredentials(source);
  const found = [...known, ...(await findWithSecretlint(source, known))].sort((a, b) => a.start - b.start);
  const kinds = new Set<string>();
  let result = "";
  let done = 0;
  for (const { start, end, kind } of found) {
    if (start >= done) {
      result += `${source.slice(done, start)}[masked: ${kind}]`;
      kinds.add(kind);
    }
    done = Math.max(done, end);
  }
  return { text: result + source.slice(done), masked: [...kinds] };
}
