/** The line above the tabs: which file this is, what it is read as, and the ways to another. */

import { prose, typed } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { html, nothing } from "../vendor/lit-html.js";
import { plural } from "../wording.js";

/** @import { DocumentView } from "../payloads/document.js" */
/** @import { App } from "./app.js" */

/**
 * @param {DocumentView} document
 * @param {App} app
 * @param {{ explain: () => void, problems: unknown, status: unknown }} parts
 */
export function header(document, app, { explain, problems, status }) {
  const { name, sizeText, format, formatTitle, message, layers, alternatives, reasons } = document;

  const back = html`<button class="x-button x-quiet" @click=${() => app.hide()} aria-label="Back to the page">
    ${icon("back")}<span class="shell-wide">Back to the page</span>
  </button>`;
  const ambiguous = html`<button class="x-link" @click=${explain}>
    ${plural(alternatives.length, "other format")} ${alternatives.length > 1 ? "fit" : "fits"} too
  </button>`;
  return html`<div class="shell-file">
      ${app.settings.overlay ? back : nothing}
      <h2 class="shell-name" title=${app.folder + name}>${(!app.only && app.folder) || name}</h2>
      <span class="shell-size">${sizeText}</span>
      ${app.names.length > 1 ? fileChoice(app) : nothing}
    </div>
    <div class="shell-reading">
      <button class="x-button shell-format" aria-haspopup="dialog" @click=${explain}
        title="See why, or read it as something else">
        <strong>${formatTitle}</strong>
        ${message ? html`<code class="shell-wide">${message}</code>` : nothing}
        ${icon("down")}
      </button>
      ${layers.map((layer) => (layer === format ? nothing : badge(layer)))}
      ${alternatives.length ? ambiguous : nothing}
      ${problems}
      <button class="shell-why" tabindex="-1" @click=${explain}>${prose(reasons[0] ?? "")}</button>
      ${status}
    </div>
    <div class="shell-actions">
      <button class="x-button x-quiet" aria-label="Open files" @click=${() => app.choose("file")}>
        ${icon("file")}<span class="shell-wide">Open</span>
      </button>
      ${iconButton("folder", "Open a folder", () => app.choose("folder"))}
      ${iconButton("close", "Close this file", () => app.close())}
    </div>`;
}

/** @param {string} layer */
function badge(layer) {
  return html`<span class="x-badge" title="A layer that was unwrapped">${layer}</span>`;
}

/** @param {App} app */
function fileChoice(app) {
  return html`<select class="x-input shell-files" aria-label="Open them together, or one by itself"
    @change=${(/** @type {Event} */ event) => app.narrow(typed(event))}>
    <option value="">All ${plural(app.names.length, "file")}</option>
    ${app.names.map((name) => html`<option value=${name} .selected=${name === app.only}>${name}</option>`)}
  </select>`;
}
