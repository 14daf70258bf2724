/** How a whole tensor's finite values are spread. */

import { box } from "../../dom.js";
import { html, render } from "../../vendor/lit-html.js";

/** @import { Bar, Histogram } from "../../payloads/tensor.js" */
/** @import { Stage } from "../tensor.js" */

/** @param {Stage} stage */
export function histogram(stage) {
  const element = box("tensor-histogram x-fill");
  const load = async () => {
    const found = await stage.fetch(element, "histogram");
    if (found?.bars.length) show(element, found);
    else if (found) render(html`<p class="x-muted">No value is finite.</p>`, element);
  };
  stage.context.busy(load());
  return element;
}

/** @type {(element: HTMLElement, histogram: Histogram) => void} */
function show(element, { bars, ticks, of }) {
  const tallest = bars.reduce((most, bar) => (bar.count > most.count ? bar : most));
  let isLogarithmic = false;
  let pointed = tallest;

  const drawBar = (/** @type {Bar} */ bar) => {
    const scale = isLogarithmic ? Math.log1p : Number;
    const point = () => {
      pointed = bar;
      redraw();
    };
    return html`<li class=${bar === pointed ? "tensor-pointed" : ""} @pointerenter=${point}
      style="--share: ${scale(bar.count) / scale(tallest.count)}; --least: ${bar.count ? 1 : 0}px">
      <span class="x-unseen">${bar.range}: ${bar.text}</span>
    </li>`;
  };
  const toggle = () => {
    isLogarithmic = !isLogarithmic;
    redraw();
  };
  const redraw = () =>
    render(
      html`<div class="tensor-caption">
          <p><span class="x-muted">${of}${pointed.range}:</span> ${pointed.text}</p>
          <label class="x-field"><input type="checkbox" @change=${toggle}>Log scale</label>
        </div>
        <ol aria-label="Histogram">${bars.map(drawBar)}</ol>
        <div class="tensor-ticks" aria-hidden="true">${ticks.map((tick) => html`<span>${tick}</span>`)}</div>`,
      element,
    );
  redraw();
}
