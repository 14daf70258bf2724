/** What an operator does. Its page opens in a new tab, so that the open file stays. */

import { box } from "../dom.js";
import { icon } from "../icons.js";
import { html, nothing } from "../vendor/lit-html.js";

/** @import { Context } from "../context.js" */
/** @import { OperatorView } from "../payloads/views.js" */

/**
 * @param {OperatorView} view
 * @param {Context} context
 */
export function draw({ text, address, linkText }, { operators }) {
  const link = html`<a class="x-button" href=${operators + address} target="_blank">${linkText}${icon("external")}</a>`;
  return box("operator", html`<p>${text}</p>${operators ? link : nothing}`);
}
