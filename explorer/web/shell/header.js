/** The line above the tabs: which file this is, what it is read as, and the ways to another. */

import { prose, typed } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { html, nothing } from "../vendor/lit-html.js";
import { plural } from "../wording.js";
import { itemName } from "./doubts.js";

/** @import { DocumentView } from "../payloads/document.js" */
/** @import { Slot } from "./slot.js" */

/**
 * @param {DocumentView} document
 * @param {Slot} slot
 * @param {{ explain: () => void, compare: unknown, problems: unknown, status: unknown, facts: string[] }} parts
 */
export function header(document, slot, { explain, compare, problems, status, facts }) {
  const { name, sizeText, format, formatTitle, message, layers, alternatives, reasons } = document;

  const back = html`<button class="x-button x-quiet" @click=${() => slot.app.hide()} aria-label="Back to the page">
    ${icon("back")}<span class="shell-wide">Back to the page</span>
  </button>`;
  const ambiguous = html`<button class="x-link" @click=${explain}>
    ${plural(alternatives.length, "other format")} ${alternatives.length > 1 ? "fit" : "fits"} too
  </button>`;
  return html`<div class="shell-file">
      ${slot.app.settings.overlay ? back : nothing}
      <h2 class="shell-name" title=${slot.folder + name}>${(document.path !== null && slot.folder) || name}</h2>
      <span class="shell-size">${sizeText}</span>
      ${document.items.length + document.looseFiles.length > 1 ? itemChoice(document, slot) : nothing}
    </div>
    <div class="shell-reading">
      <button class="x-button shell-format" aria-haspopup="dialog" @click=${explain}
        title="See why, or read it as something else">
        <strong>${formatTitle}</strong>
        ${message ? html`<code class="shell-wide">${message}</code>` : nothing}
        ${icon("down")}
      </button>
      ${layers.map((layer) => (layer === format ? nothing : badge(layer)))}
      ${facts.map((fact) => html`<span class="x-badge shell-fact" title=${fact}>${fact}</span>`)}
      ${alternatives.length && !document.rivals.length ? ambiguous : nothing}
      ${problems}
      <button class="shell-why" tabindex="-1" @click=${explain}>${prose(reasons[0] ?? "")}</button>
      ${status}
    </div>
    <div class="shell-actions">
      ${compare}
      <button class="x-button x-quiet" aria-label="Open files" @click=${() => slot.app.choose("file")}>
        ${icon("file")}<span class="shell-wide">Open</span>
      </button>
      ${iconButton("folder", "Open a folder", () => slot.app.choose("folder"))}
      ${iconButton("close", "Close this file", () => slot.app.close(slot))}
    </div>`;
}

/** @param {string} layer */
function badge(layer) {
  return html`<span class="x-badge" title="A layer that was unwrapped">${layer}</span>`;
}

/**
 * @param {DocumentView} document
 * @param {Slot} slot
 */
function itemChoice({ items, looseFiles, path }, slot) {
  const file = (/** @type {string} */ name) =>
    html`<option value=${name} .selected=${name === path}>${name}</option>`;
  return html`<select class="x-input shell-files" aria-label="What to open"
    @change=${(/** @type {Event} */ event) => slot.openItem(typed(event))}>
    <optgroup label=${plural(items.length, "item")}>
      ${items.map(
        (item) =>
          html`<option value=${item.path} .selected=${item.isOpen}>${itemName(item)} · ${item.title}</option>`,
      )}
    </optgroup>
    ${looseFiles.length ? html`<optgroup label="One file by itself">${looseFiles.map(file)}</optgroup>` : nothing}
  </select>`;
}
