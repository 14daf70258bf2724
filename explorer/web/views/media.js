/** Pictures, sound or text at one step, with a slider over the steps. */

import { momentLabel } from "../charts/labels.js";
import { keepFresh } from "../charts/refresh.js";
import { alone } from "../charts/settings.js";
import { box, Latest, typed } from "../dom.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { count } from "../wording.js";
import { markdown } from "./media/markdown.js";

/** @import { Surroundings } from "../charts/settings.js" */
/** @import { Context } from "../context.js" */
/** @import { Exhibit, MediaView } from "../payloads/charts.js" */

/**
 * @param {MediaView} view
 * @param {Context} context
 * @param {Surroundings} [surroundings]
 */
export function draw(view, context, { memory } = alone()) {
  const element = box("media x-fill");
  const shown = new Latest();

  /** @param {Event} event */
  const slide = (event) => {
    // At its far end the slider follows the file as it is read.
    const { max } = /** @type {HTMLInputElement} */ (event.target);
    memory.point = typed(event) === max ? undefined : Number(typed(event));
    refresh();
  };

  let drawn = "";
  const refresh = keepFresh(context, async () => {
    const at = await context.call(view, "at", { point: memory.point });
    if (drawn === `${at.point} of ${at.count}`) return;
    drawn = `${at.point} of ${at.count}`;
    const step = `Step ${count(at.step)}`;
    const label = `${view.title}, ${step.toLowerCase()}`;
    const scope = context.until(shown.next());
    const slider = html`<input type="range" min="0" max=${at.count - 1} .value=${memory.point ?? at.point}
      aria-label="Step of ${view.title}" aria-valuetext=${step} @input=${slide} />`;
    render(
      html`<div class="media-exhibits" tabindex="0" role="group" aria-label=${label}>
          ${at.exhibits.length ? at.exhibits.map((one) => exhibit(one, label, scope)) : "Empty."}
        </div>
        <div class="chart-footer">
          ${at.count > 1 ? slider : html`<span class="x-spacer">${momentLabel(Number(at.time))}</span>`}
          <button class="x-link" title="Select its bytes. Written ${momentLabel(Number(at.time))}"
            @click=${() => context.select(at.place)}>${step}</button>
        </div>`,
      element,
    );
  });
  return element;
}

/**
 * @param {Exhibit} exhibit
 * @param {string} label
 * @param {Context} context
 */
function exhibit({ kind, text, data, mime, rows }, label, context) {
  const address = () => context.objectUrl(new Blob([data], { type: mime }));
  switch (kind) {
    case "image":
      return html`<img src=${address()} alt=${label} title=${text} @load=${keepPixelsSharp} />`;
    case "audio":
      return html`<figure>
        <audio controls src=${address()} aria-label=${label}></audio>
        ${text ? html`<figcaption>${text}</figcaption>` : nothing}
      </figure>`;
    case "table":
      return html`<table>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${prose(cell)}</td>`)}</tr>`)}</table>`;
    case "text":
      return prose(text);
    default:
      return html`<p class="x-muted">${text}</p>`;
  }
}

/** @param {string} text */
function prose(text) {
  const content = markdown(text);
  if (content) return html`<div class="media-markdown">${content}</div>`;
  return html`<p class="media-text x-code">${text}</p>`;
}

/**
 * An enlarged picture shows its pixels; a reduced one is blended.
 * @param {Event} event
 */
function keepPixelsSharp(event) {
  const image = /** @type {HTMLImageElement} */ (event.target);
  const isEnlarged = image.naturalWidth < image.width && image.naturalHeight < image.height;
  image.style.imageRendering = isEnlarged ? "pixelated" : "auto";
}
