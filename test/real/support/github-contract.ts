// GitHub's published descriptions of its REST and GraphQL APIs, as a judge of the adapter and of the mock alike.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const Ajv = require("ajv");
const { buildClientSchema, graphql } = require("graphql");

const read = (path, reviver) =>
  JSON.parse(readFileSync(new URL(`../node_modules/${path}`, import.meta.url), "utf8"), reviver);

/** OpenAPI allows `nullable` with no `type`, and Ajv does not. */
function forAjv(_key, value) {
  if (typeof value?.nullable !== "boolean" || value.type) return value;
  const { nullable, ...schema } = value;
  return nullable ? { anyOf: [schema, { type: "null" }] } : schema;
}

const rest = read("@octokit/openapi/generated/api.github.com.json", forAjv);
const introspection = read("@octokit/graphql-schema/schema.json");
const graph = buildClientSchema(introspection.data ?? introspection);
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false, inlineRefs: false });
ajv.addSchema({ $id: "rest", components: { schemas: rest.components.schemas } });

/** Any call can fail in these ways, though the description lists them for only some. */
const ALWAYS_POSSIBLE = new Set([401, 403, 404, 429]);
const validators = new Map();

function resolve(node) {
  const target = node.$ref?.split("/").slice(1);
  return target ? resolve(target.reduce((parent, key) => parent[key], rest)) : node;
}

/** The description allows unknown keys, but a misspelt one is just what must be caught. */
function unknownKeys(described, value) {
  const schema = resolve(described);
  if (Array.isArray(value)) return schema.items ? value.flatMap((item) => unknownKeys(schema.items, item)) : [];
  if (!schema.properties || value === null || typeof value !== "object") return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    schema.properties[key] ? unknownKeys(schema.properties[key], inner) : [`${key} is not described`],
  );
}

function faults(schema, value) {
  if (!validators.has(schema)) {
    validators.set(
      schema,
      ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/components', '"rest#/components'))),
    );
  }
  const validate = validators.get(schema);
  return [...(validate(value) ? [] : [ajv.errorsText(validate.errors)]), ...unknownKeys(schema, value)];
}

function operationOf(route) {
  const [method, template] = route.split(" ");
  const operation = rest.paths[template]?.[method.toLowerCase()];
  if (!operation) throw new Error(`GitHub describes no ${route}.`);
  return operation;
}

function answerSchema(route, status) {
  const response = operationOf(route).responses[status];
  if (response) return resolve(response).content["application/json"].schema;
  if (ALWAYS_POSSIBLE.has(status)) return rest.components.schemas["basic-error"];
  throw new Error(`GitHub describes no status ${status} for ${route}.`);
}

/** `route` is a method and a path template. `parameters` holds the path's and the query's, as strings. */
export function requestFaults(route, parameters, body) {
  const operation = operationOf(route);
  const described = (operation.parameters ?? []).map(resolve);
  const found = Object.entries(parameters).flatMap(([name, text]) => {
    const schema = described.find((parameter) => parameter.name === name)?.schema;
    return schema ? faults(schema, schema.type === "integer" ? Number(text) : text) : [`${name} is not a parameter`];
  });
  const schema = operation.requestBody?.content["application/json"].schema;
  return [...found, ...(schema ? faults(schema, body) : body === undefined ? [] : ["it takes no body"])];
}

export function answerFaults(route, status, body) {
  return faults(answerSchema(route, status), body);
}

function filled(described, given) {
  const schema = resolve(described);
  const first = schema.allOf?.[0] ?? schema.anyOf?.[0] ?? schema.oneOf?.[0];
  if (first) return filled(first, given);
  if (given === null || (given === undefined && schema.nullable)) return null;
  if (schema.type === "array") return (given ?? []).map((item) => filled(schema.items, item));
  if (!schema.properties)
    return given ?? schema.enum?.[0] ?? { string: "", boolean: false, object: {} }[schema.type] ?? 0;
  const known = Object.keys(given ?? {}).filter((key) => given[key] !== undefined);
  const keys = [...new Set([...(schema.required ?? []), ...known])];
  return Object.fromEntries(keys.map((key) => [key, filled(schema.properties[key] ?? {}, given?.[key])]));
}

/** Adds blank values for the required fields that the mock has no opinion on. */
export function completeAnswer(route, status, body) {
  return filled(answerSchema(route, status), body);
}

/** Runs a query on GitHub's own schema, which checks both the query and the values that `rootValue` gives. */
export function runQuery({ query, variables }, rootValue) {
  return graphql({ schema: graph, source: query, variableValues: variables, rootValue });
}
