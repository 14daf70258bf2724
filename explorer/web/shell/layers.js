/** Choosing the layers to unwrap, outermost first: the explorer's `--layers`. */

import { html, nothing } from "../vendor/lit-html.js";

/** @import { DocumentView } from "../payloads/document.js" */
/** @import { Slot } from "./slot.js" */

const NO_LAYERS = "none";

/**
 * A list for each layer in use, and one more to add another inside them.
 * @param {DocumentView} document
 * @param {string[]} names Of every layer.
 * @param {Slot} slot
 */
export function layerPicker({ layers }, names, slot) {
  /** @param {SubmitEvent} event */
  const submit = (event) => {
    event.preventDefault();
    const chosen = new FormData(/** @type {HTMLFormElement} */ (event.target)).getAll("layer");
    slot.reread({ layers: chosen.filter(Boolean).join(",") || NO_LAYERS });
  };
  const list = (/** @type {string} */ chosen, /** @type {number} */ index) =>
    html`<select class="x-input" name="layer" aria-label="Layer ${index + 1}">
      <option value="">${NO_LAYERS}</option>
      ${names.map((name) => html`<option .selected=${name === chosen}>${name}</option>`)}
    </select>`;
  const automatic = html`<button class="x-button x-quiet" type="button"
    @click=${() => slot.reread({ layers: undefined })}>Automatic</button>`;
  return html`<form class="readings-layers" @submit=${submit}>
    <span class="x-title" title="Outermost first">Layers</span>
    ${[...layers, "", ...(layers.length ? [] : [""])].map(list)}
    <button class="x-button">Unwrap</button>
    ${slot.choices.layers ? automatic : nothing}
  </form>`;
}
