/** The line of open documents, above the one in sight. */

import { icon, iconButton } from "../icons.js";
import { html, nothing } from "../vendor/lit-html.js";

/** @import { App } from "./app.js" */
/** @import { Slot } from "./slot.js" */

/** @param {App} app */
export function documentList(app) {
  if (!app.slots.length) return nothing;
  return html`<nav class="documents" aria-label="Open documents">
    <ul>${app.slots.map((slot) => entry(slot, app))}</ul>
    ${iconButton("plus", "Open another", () => app.switchTo(null))}
    <span class="x-spacer"></span>
    <button class="x-button x-quiet" title="Add, see or remove your own schemas" @click=${() => app.switchTo(null)}>
      ${icon("table")}Schemas
    </button>
  </nav>`;
}

/**
 * @param {Slot} slot
 * @param {App} app
 */
function entry(slot, app) {
  const { name } = slot;
  const mark = html`<span class="documents-unsaved" role="img" aria-label="unsaved" title="Unsaved edits"></span>`;
  return html`<li>
    <button class="documents-name" title=${name} aria-current=${slot === app.shown} @click=${() => app.switchTo(slot)}>
      <span>${name}</span>${slot.isUnsaved ? mark : nothing}
    </button>
    ${iconButton("close", `Close ${name}`, () => app.close(slot))}
  </li>`;
}
