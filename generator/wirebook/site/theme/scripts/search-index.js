// Builds the full-text index in the browser from the entries that the build lists.
import { absolute, fetchJson, site } from "./page.js";

/**
 * @typedef {{ title: string, kind: string, scope: string, text: string, href: string,
 *   terms: string[] }} Result
 * @typedef {[title: string, kind: string, scope: string, page: number, anchor: string | null,
 *   text: string, isMinor: number]} Entry
 */

/** @type {Record<string, number>} */
const KIND_WEIGHTS = {
  page: 4,
  method: 1.6,
  message: 1.5,
  service: 1.5,
  enum: 1.4,
  section: 0.9,
  package: 0.9,
  file: 0.9,
};
const FIELD_POSITIONS = /** @type {const} */ ({ title: 0, scope: 2, text: 5 });

/** @param {string} text */
const words = (text) => text.match(/[\p{L}\p{N}]+/gu) ?? [];

/** @param {string} text `LogLine` and `log_line` are found by `logLine`, `log` and `line`. */
const wordsAndParts = (text) =>
  (text.match(/[\p{L}\p{N}_]+/gu) ?? []).flatMap((word) => {
    const parts = word.split(/_|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/).filter(Boolean);
    return parts.length > 1 ? [...new Set([...words(word), parts.join(""), ...parts])] : parts;
  });

/** @param {string} word Words match by their start, so a plural is cut to what its singular shares. */
const stem = (word) => word.replace(/(?<=\p{L}{3})(?:ies|(?<=ss|x|ch|sh)es|(?<![su])s)$/u, "");

/** @returns {Promise<(query: string) => Result[]>} */
export async function loadIndex() {
  /** @type {[any, { pages: string[], entries: Entry[] }]} */
  const [library, { pages, entries }] = await Promise.all([
    import(absolute(site.minisearch)),
    fetchJson(site.search),
  ]);
  const index = new library.default({
    fields: Object.keys(FIELD_POSITIONS),
    /** @type {(id: number, field: keyof typeof FIELD_POSITIONS | "id") => string | number} */
    extractField: (id, field) => (field === "id" ? id : entries[id][FIELD_POSITIONS[field]]),
    tokenize: wordsAndParts,
    searchOptions: {
      tokenize: (/** @type {string} */ query) => words(query).map(stem),
      boost: { title: 6 },
      combineWith: "AND",
      prefix: true,
    },
  });
  await index.addAllAsync([...entries.keys()], { chunkSize: 2000 });

  return (query) => {
    /** @type {(text: string, fuzzy?: number) => { id: number, queryTerms: string[] }[]} */
    const search = (text, fuzzy = 0) =>
      index.search(text, {
        fuzzy,
        boostDocument: (/** @type {number} */ id) => weight(entries[id], text),
      });
    let hits = search(query);
    // A library may give a message another path than its schema does, as in `tf.train.Example`.
    const last = /^[\w.]+\.([A-Z]\w*)$/.exec(query)?.[1];
    if (last && !hits.some(({ id }) => isNamed(entries[id], query))) {
      const named = search(last).filter(({ id }) => isNamed(entries[id], last));
      hits = [...named, ...hits.filter((hit) => !named.some(({ id }) => id === hit.id))];
    }
    if (!hits.length) hits = search(query, 0.25);
    return hits.map(({ id, queryTerms }) => {
      const [title, kind, scope, page, anchor, text] = entries[id];
      const hash = anchor ?? fullName(entries[id]);
      const href = absolute(encodeURI(pages[page])) + (hash ? `#${hash}` : "");
      return { title, kind, scope, text, href, terms: queryTerms };
    });
  };
}

/** @param {Entry} entry */
const fullName = ([title, , scope]) => (scope ? `${scope}.${title}` : title);

/**
 * Whether the query is the entry's name in any letter case, as in JSON, or in the plural.
 * @param {Entry} entry
 * @param {string} query
 */
function isNamed(entry, query) {
  const [name, typed] = [fullName(entry), query].map(
    (text) => `.${text.toLowerCase().replaceAll("_", "")}`,
  );
  return name.endsWith(typed) || `${name}s`.endsWith(typed);
}

/**
 * A name typed in full outranks everything, and in its own letter case above another.
 * @param {Entry} entry
 * @param {string} query
 */
function weight(entry, query) {
  const exactness = isNamed(entry, query) ? (fullName(entry).endsWith(query) ? 60 : 40) : 1;
  return exactness * (KIND_WEIGHTS[entry[1]] ?? 1) * (entry[6] ? 0.4 : 1);
}
