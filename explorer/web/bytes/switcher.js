/** The choice between the files of a folder. */

import { typed } from "../dom.js";
import { html, nothing } from "../vendor/lit-html.js";

/** @import { DocumentView } from "../payloads/document.js" */

/**
 * @param {DocumentView} opened
 * @param {string} current
 * @param {(file: string) => void} choose
 */
export function fileSwitcher(opened, current, choose) {
  const { files } = opened;
  if (files.length < 2) return nothing;
  return html`<select class="x-input bytes-file" aria-label="File"
    @change=${(/** @type {Event} */ event) => choose(typed(event))}>
    ${files.map(({ name, sizeText }) => html`<option value=${name} .selected=${name === current}>${name} (${sizeText})</option>`)}
  </select>`;
}
