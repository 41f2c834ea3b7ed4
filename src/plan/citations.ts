export interface Citation {
  path: string;
  line: number;
  endLine?: number;
  /** The line of the plan that it is on. */
  at: number;
}

export interface Cited {
  citations: Citation[];
  /** Every repository-relative path that the plan names, with or without a line. */
  files: string[];
  /** Those of them that it proposes to create. */
  creates: string[];
}

/** Without a folder, only its extension tells a file from a host, a property or an abbreviation. */
const EXTENSIONS = new Set(
  `astro bash bat c cc cfg cjs clj cmake conf cpp cs csproj css csv cts cxx dart erl ex exs fs go gradle graphql groovy
  h hcl hpp hs htm html ini ipynb java jl js json json5 jsonc jsx kt kts less lock lua m md mdx mjs mk ml mm mod mts nix
  php pl prisma properties proto ps1 py pyi r rb rs rst sass scala scss sh sol sql svelte swift tex tf toml ts tsx txt
  vue xml yaml yml zig zsh`.split(/\s+/),
);
const KNOWN_NAME =
  /^(?:(?:Make|Docker|Gem|Rake|Just|Proc|Jenkins)file|LICENSE|README|CODEOWNERS|\.(?:\w+ignore|\w+rc|gitattributes|editorconfig|env(?:\.\w+)?))$/;
const PRODUCT = /^(?:[Nn]ode|(?:Next|Nuxt|Vue|React|Express|Nest|Three|D3|Chart|Ember|Angular|Alpine))\.js$/;
const DOMAIN = /^(?:[\w-]+\.)+(?:com|org|net|io|dev|app|ai|co|in|edu|gov|cloud|local|internal|example|\d+)$/i;
/** Country domains that are also extensions. */
const HOST = /^(?:www|api|db|cdn|registry|example)\.(?:.+\.)?(?:sh|rs|pl|cc|md|ml|tf)$/;
const PORT = /^(?:22|80|443|[3-9]\d{3}|\d{5})$/;
const SOURCE_FOLDER = /^(?:bin|src|scripts?|tools|hooks|\.[\w-]+)\//;

const WORD = /`[\w.-]+\/(?:[\p{L}\d_/-]+ ){1,4}[\p{L}\d_-]+\.\w+(?::[\d–-]+)?`|(?:[^\s`"'“”‘’<>|,;\]]|\](?!\())+/gu;
const PLACE =
  /^(.+?)(?:(?::L?|#L)(\d{1,9})(?::\d+|C\d+)?(?:[-–]L?(\d{1,9})(?::\d+|C\d+)?)?|#[\w-]+|::?[a-z_][\w.:]*(?:\(\))?)?$/i;
const PATH = /^[\p{L}\p{M}\d_.@+$()[\] /-]+$/u;
const MADE_BEFORE =
  /\b(?:creat(?:e|es|ing)|add(?:s|ing)?|new|introduces?|write|generates?|scaffold)(?: (?:a|an|the|new))*(?: \w+)??(?: (?:files?|modules?|tests?|scripts?))?(?<! (?:to|in|at|from|of|on|see|like|after|before|near|into|inside|under|per|around))[\s:,`*([]*$/i;
const MADE_THERE =
  /\b(?:creat(?:e|es|ing)|new|move|rename|extract|split)\b[^;]*(?:\b(?:in|at|as|to|into|and)|[,→])[\s`*]*$/i;
const MADE_AFTER =
  /^[\s`*]*(?:[(—–:-] ?(?:new\b(?! \w)|(?:a )?new (?:file|module)|created?\b|to be created)|(?:is|will be) (?:new|created|a new))/i;

/** Drops the punctuation of the sentence around a word, but not the brackets of `app/(shop)/[id].tsx`. */
function bare(word: string): string {
  const inner = word.replace(/^[`*]+|[`*.:!?)\]]+$/g, "").replace(/^_(.+)_$/, "$1");
  return /^(?:\([^()/]+\)|\[[^/]+\])[/.]/.test(inner) ? inner : inner.replace(/^[([*]+/, "");
}

function isFile(path: string, line: string | undefined): boolean {
  const parts = path.split("/");
  const name = parts.at(-1) ?? "";
  if (!PATH.test(path) || /^[$@]/.test(path) || parts.some((part) => /^\.*$/.test(part))) return false;
  if (PRODUCT.test(name) && (parts.length === 1 || /^[A-Z]/.test(name))) return false;
  const extension = /.\.([a-z][a-z\d]{0,9})$/i.exec(name)?.[1]?.toLowerCase();
  const known = KNOWN_NAME.test(name) || EXTENSIONS.has(extension ?? "");
  if (parts.length === 1) return known && !/[@(]|^process\./.test(name) && !(HOST.test(name) && PORT.test(line ?? ""));
  if (DOMAIN.test(parts[0] ?? "")) return false;
  return known || (extension ? !DOMAIN.test(name) : line !== undefined && SOURCE_FOLDER.test(path));
}

/** `prose` is the plan's lines, with code blocks left blank. */
export function citedIn(prose: string[]): Cited {
  const citations = new Map<string, Citation>();
  const files = new Set<string>();
  const creates = new Set<string>();
  for (const [index, source] of prose.entries()) {
    // A link's text is often a short form of its target, or names a file of some other repository.
    const text = source
      .replace(/\[[^[\]]{0,300}\]\((?=[a-z]+:\/\/)/gi, " ")
      .replace(/\\([_[\]])/g, "$1")
      .replace(/—/g, " — ");
    for (const { 0: word, index: start } of text.matchAll(WORD)) {
      if (word.length > 400 || !/[./]|file|[A-Z]{6}/.test(word)) continue;
      const [, written = "", line, end] = PLACE.exec(bare(word)) ?? [];
      const path = written.replace(/^\.\//, "").replaceAll("%20", " ").replaceAll("\\", "/");
      if (!isFile(path, line)) continue;
      files.add(path);
      const before = text.slice(Math.max(0, start - 80), start);
      const after = text.slice(start + word.length, start + word.length + 40);
      if (MADE_BEFORE.test(before) || MADE_AFTER.test(after) || (!line && MADE_THERE.test(before))) creates.add(path);
      if (line === undefined) continue;
      const citation = { path, line: Number(line), ...(end && { endLine: Number(end) }), at: index + 1 };
      citations.set(JSON.stringify(citation), citation);
    }
  }
  return { citations: [...citations.values()], files: [...files], creates: [...creates] };
}
