/** The lines under the header that ask which reading is meant, and name a folder's other items. */

import { prose } from "../dom.js";
import { html, nothing } from "../vendor/lit-html.js";
import { count } from "../wording.js";

/** @import { DocumentView, Item } from "../payloads/document.js" */
/** @import { Slot } from "./slot.js" */

const MOST_OFFERED = 6;

/**
 * @param {DocumentView} document
 * @param {Slot} slot
 * @param {() => void} explain Opens the list of all readings.
 */
export function doubts(document, slot, explain) {
  return html`${whichReading(document, slot, explain)}${otherItems(document, slot)}`;
}

/** @param {Item} item */
export function itemName({ path }) {
  return path === "." ? "The folder" : path;
}

/**
 * @param {DocumentView} document
 * @param {Slot} slot
 * @param {() => void} explain
 */
function whichReading({ rivals }, slot, explain) {
  if (!rivals.length) return nothing;
  const rest = rivals.length - MOST_OFFERED;
  const choice = (/** @type {DocumentView["rivals"][number]} */ { as, layers, title }) =>
    html`<button class="x-button" @click=${() => slot.reread({ as, layers })}>${title}</button>`;
  return html`<div class="shell-question shell-tie" role="group" aria-label="Which reading is meant">
    <span><strong>Which is it?</strong> These fit equally well, and the first is shown.</span>
    ${rivals.slice(0, MOST_OFFERED).map(choice)}
    ${rest > 0 ? html`<button class="x-link" @click=${explain}>${count(rest)} more</button>` : nothing}
  </div>`;
}

/**
 * @param {DocumentView} document
 * @param {Slot} slot
 */
function otherItems({ items, path, why }, slot) {
  const others = items.filter((item) => item.isReadable && !item.isOpen);
  if (!others.length) return nothing;
  const rest = others.length - MOST_OFFERED;
  const choice = (/** @type {Item} */ item) =>
    html`<button class="x-button" title=${item.title} @click=${() => slot.openItem(item.path)}>
      ${itemName(item)}
    </button>`;
  const shown = path === "." ? "the folder itself" : html`<strong>${path}</strong>`;
  return html`<div class="shell-question" role="group" aria-label="Other items">
    <span>Showing ${shown}${why && prose(`, ${why}`)}. Also here:</span>
    ${others.slice(0, MOST_OFFERED).map(choice)}
    ${rest > 0 ? html`<span class="x-muted">and ${count(rest)} more in the list above</span>` : nothing}
  </div>`;
}
