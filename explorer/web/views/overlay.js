/** Two histograms on one scale, a row for each bar: the old one filled, and the new one outlined. */

import { box } from "../dom.js";
import { html, svg } from "../vendor/lit-html.js";

/** @param {import("../payloads/views.js").OverlayView} view */
export function draw({ bars }) {
  const tallest = Math.max(...bars.flatMap(([, old, now]) => [old, now])) || 1;
  const percent = (/** @type {number} */ share) => `${(100 * share).toFixed(1)}%`;
  const bar = (/** @type {string} */ side, /** @type {number} */ share) =>
    svg`<rect class="overlay-${side}" y="1" height="14" width=${percent(share / tallest)}></rect>`;
  return box(
    "overlay",
    html`<table>
      <tr><th>Value</th><th>Old filled, new outlined</th><th>Old</th><th>New</th></tr>
      ${bars.map(
        ([label, old, now]) => html`<tr>
          <th scope="row">${label}</th>
          <td><svg aria-hidden="true">${bar("old", old)}${bar("new", now)}</svg></td>
          <td>${percent(old)}</td><td>${percent(now)}</td>
        </tr>`,
      )}
    </table>`,
  );
}
