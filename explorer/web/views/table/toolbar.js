/** The line above a long table. */

import { onEnter, typed } from "../../dom.js";
import { progressBar } from "../../status.js";
import { html, nothing } from "../../vendor/lit-html.js";
import { count, plural } from "../../wording.js";

/** @import { Progress } from "../../context.js" */
/** @import { TableView } from "../../payloads/views.js" */

/**
 * @param {TableView} view
 * @param {object} state
 * @param {string} state.query
 * @param {number} state.matches
 * @param {Progress | null} state.progress Of a search or a sort.
 * @param {unknown} state.control The button that cancels that, or that resumes it.
 * @param {unknown} [state.searchBox] In place of the usual one.
 * @param {unknown} [state.tools]
 * @param {(query: string) => void} state.search
 * @param {(text: string) => void} state.jump
 */
export function toolbar(
  { title, titled, unit, count: all },
  { query, matches, progress, control, searchBox, tools, search, jump },
) {
  const tally = `${query ? `${count(matches)} of ` : ""}${plural(all, unit ?? "row")}`;
  const jumpBox = html`<input class="x-input table-jump" inputmode="numeric" placeholder="Go to ${unit}"
    aria-label="Go to ${unit}" @keydown=${onEnter(jump)} />`;
  const plainBox = html`<input class="x-input table-search" type="search" placeholder="Search" .value=${query}
    aria-label="Search ${title || "the table"}"
    @input=${(/** @type {Event} */ event) => search(typed(event))} />`;
  return html`<div class="x-toolbar">
    ${title && !titled ? html`<h3 class="x-title">${title}</h3>` : nothing}
    ${searchBox ?? plainBox}
    ${unit ? jumpBox : nothing}${tools}
    ${progress ? progressBar(progress, control) : control}
    <span class="table-tally" role="status">${tally}</span>
  </div>`;
}
