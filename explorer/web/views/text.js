/** A paragraph, a note, a warning, or code to copy. */

import { selectAlone } from "../context.js";
import { box, heading } from "../dom.js";
import { iconButton } from "../icons.js";
import { copyText } from "../saving.js";
import { html, nothing } from "../vendor/lit-html.js";

/** @import { Context } from "../context.js" */
/** @import { TextView } from "../payloads/views.js" */

/**
 * @param {TextView} view
 * @param {Context} context
 */
export function draw(view, context) {
  const code = html`<div class="text-code">
    <pre class="x-code" tabindex="0">${view.text}</pre>
    ${iconButton("copy", "Copy", () => copyText(context, view.text))}
  </div>`;
  const inspect = html`<button class="x-link" @click=${() => selectAlone(context, view.place)}>Inspect</button>`;
  return box(
    "text",
    html`${heading(view)}
      ${view.style === "code" ? code : html`<p class="text-${view.style}">${view.text}</p>`}
      ${view.place ? inspect : nothing}`,
  );
}
