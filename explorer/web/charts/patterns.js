/** Choosing tags and runs by what the user types. */

import { typed } from "../dom.js";
import { html } from "../vendor/lit-html.js";

/**
 * A name matches if it holds the query, as text or as a regular expression, in any letter case.
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
export function matcher(query) {
  const holds = (/** @type {string} */ name) =>
    name.toLowerCase().includes(query.trim().toLowerCase());
  try {
    const pattern = new RegExp(query.trim(), "i");
    return (name) => holds(name) || pattern.test(name);
  } catch {
    return holds;
  }
}

/**
 * @param {string} label
 * @param {(query: string) => void} filter
 */
export function patternBox(label, filter) {
  return html`<input class="x-input board-filter" type="search" placeholder=${label} aria-label=${label}
    title="Any text, or a regular expression" @input=${(/** @type {Event} */ event) => filter(typed(event))} />`;
}
