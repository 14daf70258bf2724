/** The box that finds fields, and lists them in the detail pane. */

import { onEnter } from "../dom.js";
import { html } from "../vendor/lit-html.js";
import { deferred } from "../views/later.js";

/** @import { Context } from "../context.js" */
/** @import { DocumentView } from "../payloads/document.js" */

/**
 * @param {DocumentView} opened
 * @param {string} file
 * @param {Context} context
 */
export function searchBox(opened, file, context) {
  const search = (/** @type {string} */ query) =>
    context.showDetail(deferred(`Search for “${query}”`, opened, "search", { file, query }));
  return html`<input class="x-input bytes-search" type="search" placeholder="Find a field name or value"
    aria-label="Find a field name or value" @keydown=${onEnter(search)} />`;
}
