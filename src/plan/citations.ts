// Finds the files that a plan names, such as `src/export.ts:12`. It looks at the words alone and not at the disk, so most
// of it is there to tell a path from what looks like one: `example.com:443`, `Node.js`, `process.env`.
/** A path with a line, or with a range of lines: `src/export.ts:12-20`. */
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
  /** Those of `files` that the plan proposes to create, and that so need not exist. */
  creates: string[];
}

/** A name with no folder is a file only if it has one of these extensions: `export.ts` is, and `user.name` is not. */
const EXTENSIONS = new Set(
  `astro bash bat c cc cfg cjs clj cmake conf cpp cs csproj css csv cts cxx dart erl ex exs fs go gradle graphql groovy
  h hcl hpp hs htm html ini ipynb java jl js json json5 jsonc jsx kt kts less lock lua m md mdx mjs mk ml mm mod mts nix
  php pl prisma properties proto ps1 py pyi r rb rs rst sass scala scss sh sol sql svelte swift tex tf toml ts tsx txt
  vue xml yaml yml zig zsh`.split(/\s+/),
);
/** Files that have no extension. */
const KNOWN_NAME =
  /^(?:(?:Make|Docker|Gem|Rake|Just|Proc|Jenkins)file|LICENSE|README|CODEOWNERS|\.(?:\w+ignore|\w+rc|gitattributes|editorconfig|env(?:\.\w+)?))$/;
/** Names of products that end like a file. */
const PRODUCT = /^(?:[Nn]ode|(?:Next|Nuxt|Vue|React|Express|Nest|Three|D3|Chart|Ember|Angular|Alpine))\.js$/;
const DOMAIN = /^(?:[\w-]+\.)+(?:com|org|net|io|dev|app|ai|co|in|edu|gov|cloud|local|internal|example|\d+)$/i;
/** A host whose country domain is also an extension. With a `PORT`, as in `api.example.sh:443`, it is not a file. */
const HOST = /^(?:www|api|db|cdn|registry|example)\.(?:.+\.)?(?:sh|rs|pl|cc|md|ml|tf)$/;
const PORT = /^(?:22|80|443|[3-9]\d{3}|\d{5})$/;
/** A path with no extension is a file only if it has a line and starts with one of these: `bin/run:2`, but not `and/or`. */
const SOURCE_FOLDER = /^(?:bin|src|scripts?|tools|hooks|\.[\w-]+)\//;

/** A word that may be a path. It has no spaces, unless it is in backticks and has a folder: `docs/user guide.md`. */
const WORD = /`[\w.-]+\/(?:[\p{L}\d_/-]+ ){1,4}[\p{L}\d_-]+\.\w+(?::[\d–-]+)?`|(?:[^\s`"'“”‘’<>|,;\]]|\](?!\())+/gu;
/** Splits a word into its path, line and last line: `a.ts:3-9`, `a.ts:3:14`, `a.ts#L3-L9`. A `#anchor` or `::name` is dropped. */
const PATH_AND_LINES =
  /^(.+?)(?:(?::L?|#L)(\d{1,9})(?::\d+|C\d+)?(?:[-–]L?(\d{1,9})(?::\d+|C\d+)?)?|#[\w-]+|::?[a-z_][\w.:]*(?:\(\))?)?$/i;
const PATH = /^[\p{L}\p{M}\d_.@+$()[\] /-]+$/u;

// Two ways to show what a location looks like, which cites nothing.
/** The words before it, as in `e.g. lib/a.py:10`. */
const EXAMPLE = /\b(?:e\.g\.?|for (?:example|instance)|example|(?:format|form|output|looks?) like)[\s,:`"']*$/i;
/** The rest of a code span that is a tool's message, as in `` `lib/a.py:10: too long` ``. */
const MESSAGE = /^: \S/;

// Three ways to say that a file is new.
/** The words before the path, as in `create src/a.ts` or `add a test file src/a.ts`, but not `add a test to src/a.ts`. */
const MADE_BEFORE =
  /\b(?:creat(?:e|es|ing)|add(?:s|ing)?|new|introduces?|write|generates?|scaffold)(?: (?:a|an|the|new))*(?: \w+)??(?: (?:files?|modules?|tests?|scripts?))?(?<! (?:to|in|at|from|of|on|see|like|after|before|near|into|inside|under|per|around))[\s:,`*([]*$/i;
/** The words before a path that something goes into, as in `move the parser to src/a.ts`. */
const MADE_THERE =
  /\b(?:creat(?:e|es|ing)|new|move|rename|extract|split)\b[^;]*(?:\b(?:in|at|as|to|into|and)|[,→])[\s`*]*$/i;
/** The words after the path, as in `src/a.ts (new)` or `src/a.ts will be created`. */
const MADE_AFTER =
  /^[\s`*]*(?:[(—–:-] ?(?:new\b(?! \w)|(?:a )?new (?:file|module)|created?\b|to be created)|(?:is|will be) (?:new|created|a new))/i;

/** Drops the punctuation of the sentence around a word, but not the brackets of `app/(shop)/[id].tsx`. */
function withoutPunctuation(word: string): string {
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
    // The text of a web link is dropped: in `[retry.ts:40](https://…)`, the file is likely another repository's.
    const text = source
      .replace(/\[[^[\]]{0,300}\]\((?=[a-z]+:\/\/)/gi, " ")
      .replace(/\\([_[\]])/g, "$1")
      .replace(/—/g, " — ");
    for (const { 0: word, index: start } of text.matchAll(WORD)) {
      if (word.length > 400 || !/[./]|file|[A-Z]{6}/.test(word)) continue;
      const [, written = "", line, end] = PATH_AND_LINES.exec(withoutPunctuation(word)) ?? [];
      const path = written.replace(/^\.\//, "").replaceAll("%20", " ").replaceAll("\\", "/");
      if (!isFile(path, line)) continue;
      const before = text.slice(Math.max(0, start - 80), start);
      const after = text.slice(start + word.length, start + word.length + 40);
      if (
        line !== undefined &&
        (EXAMPLE.test(before) || (before.endsWith("`") && MESSAGE.test(word.slice(-1) + after)))
      )
        continue;
      files.add(path);
      if (MADE_BEFORE.test(before) || MADE_AFTER.test(after) || (!line && MADE_THERE.test(before))) creates.add(path);
      if (line === undefined) continue;
      const citation = { path, line: Number(line), ...(end && { endLine: Number(end) }), at: index + 1 };
      citations.set(JSON.stringify(citation), citation);
    }
  }
  return { citations: [...citations.values()], files: [...files], creates: [...creates] };
}
