import * as v from "valibot";
import { expect, test } from "vitest";
import { KINDS } from "../../src/transcript/kinds.ts";
import { maskText } from "../../src/transcript/secrets/mask.ts";
import { mapText } from "../../src/transcript/text-fields.ts";

const SECRET = ["gh", "p_", "aB3dE5gH7jK9".repeat(3)].join("");

/** A value with every field that the schema has, and the secret in each of its strings. */
function filled(schema) {
  if (schema.wrapped) return filled(schema.wrapped);
  if (schema.item) return [filled(schema.item)];
  if (schema.entries) return Object.fromEntries(Object.entries(schema.entries).map(([key, s]) => [key, filled(s)]));
  if (schema.type === "picklist") return schema.options[0];
  return { string: `Use ${SECRET}`, number: 1, boolean: true }[schema.type] ?? expect.fail(`Fill a ${schema.type}`);
}

/** The strings that still hold the secret: each one's path, and its schema. */
function unmasked(value, schema, path) {
  if (schema?.wrapped) return unmasked(value, schema.wrapped, path);
  if (typeof value === "string") return value.includes(SECRET) ? [{ path, schema }] : [];
  if (Array.isArray(value)) return value.flatMap((item) => unmasked(item, schema.item, path));
  return Object.entries(value).flatMap(([key, field]) => unmasked(field, schema.entries?.[key], `${path}.${key}`));
}

const left = Object.entries(KINDS).flatMap(([kind, { fields: schema }]) => {
  const content = mapText({ ...filled(schema), kind, body: SECRET }, (text) => maskText(text).text);
  return unmasked(content, schema, kind);
});

test("every string of every kind is masked, unless the schema marks it as an identifier", () => {
  expect(left.filter(({ schema }) => !v.getMetadata(schema).identifier).map(({ path }) => path)).toEqual([]);
});

test("identifiers are left alone, and words are not among them", () => {
  const paths = left.map(({ path }) => path);
  expect(paths).toEqual(expect.arrayContaining(["waiver.finding", "comment.source", "draft.plan", "message.to"]));
  expect(paths.filter((path) => /\.(title|summary|why|login|url|path|usage\.model|origin\.name)$/.test(path))).toEqual(
    [],
  );
});
