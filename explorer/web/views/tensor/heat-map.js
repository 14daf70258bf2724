/** A slice's values as colours. The parser chooses a level for each pixel, and the theme its colour. */

import { box } from "../../dom.js";
import { html, nothing, render } from "../../vendor/lit-html.js";
import { count } from "../../wording.js";

/** @import { HeatMap, Plane } from "../../payloads/tensor.js" */
/** @import { Stage } from "../tensor.js" */

const LONGEST_STRIP = 32;

/** @param {Stage} stage */
export function heatMap(stage) {
  const element = box("tensor-heat x-fill");
  const total = stage.slicing.count;
  const wrap = total <= LONGEST_STRIP ? total : 2 ** Math.ceil(Math.log2(total) / 2);
  const plane = stage.slicing.plane(wrap);
  const load = async () => {
    const map = await stage.fetch(element, "heat_map", { plane });
    if (map) show(element, map, plane, stage);
  };
  stage.context.busy(load());
  return element;
}

/** @type {(element: HTMLElement, map: HeatMap, plane: Plane, stage: Stage) => void} */
function show(element, map, plane, { context, slicing, pick }) {
  const [rows, columns] = map.size;
  const canvas = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
  Object.assign(canvas, {
    role: "img",
    ariaLabel: `Heat map of values from ${map.low} to ${map.high}`,
  });

  const clicked = (/** @type {MouseEvent} */ event) => {
    const { top, left, width, height } = canvas.getBoundingClientRect();
    const shares = [(event.clientY - top) / height, (event.clientX - left) / width];
    const [down, across] = shares.map((share, side) =>
      Math.max(0, Math.min(Math.floor(share * map.size[side]), map.size[side] - 1)),
    );
    const [row, column] = map.shownCells.subarray(2 * (down * columns + across));
    slicing.moveCursor(plane, row, column);
    pick(plane, row, column);
    redraw();
  };
  const redraw = () => {
    const [row, column] = slicing.cursor(plane).map((at, side) => Math.floor(at / map.steps[side]));
    const marker = html`<span class="tensor-marker" style="--row: ${row}; --column: ${column}"></span>`;
    render(
      html`<div class="tensor-frame">
          <div style="--rows: ${rows}; --columns: ${columns}" @click=${clicked}>${canvas}${slicing.hasCursor ? marker : nothing}</div>
        </div>
        ${legend(map, slicing.isWrapped && rows > 1 ? plane.wrap : null)}`,
      element,
    );
  };
  redraw();
  paint(canvas, map, element);
  context.on("theme", () => paint(canvas, map, element));
}

/** @type {(map: HeatMap, wrap: number | null) => unknown} */
function legend({ low, high, signs, hasNonFinite, steps }, wrap) {
  const sampled = ["row", "column"].flatMap((side, at) =>
    steps[at] > 1 ? [`1 ${side} in ${count(steps[at])}`] : [],
  );
  const notes = [
    wrap ? `Wrapped at ${count(wrap)} to a row.` : "",
    sampled.length ? `Showing ${sampled.join(" and ")}.` : "",
  ];
  return html`<div class="tensor-legend">
    <span>${low}<i class="tensor-ramp tensor-${signs}"></i>${high}</span>
    ${hasNonFinite ? html`<span><i class="tensor-swatch"></i>NaN or infinite</span>` : nothing}
    <span class="x-muted">${notes.join(" ")}</span>
  </div>`;
}

/** @type {(canvas: HTMLCanvasElement, map: HeatMap, element: HTMLElement) => void} */
function paint(canvas, { levels, highest }, element) {
  const colours = palette(/** @type {Element} */ (element.querySelector(".tensor-ramp")), highest);
  const image = new ImageData(canvas.width, canvas.height);
  new Uint32Array(image.data.buffer).set(Uint32Array.from(levels, (level) => colours[level]));
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/**
 * A pixel for each level. The legend's ramp keeps its three stops in its border colours, where the
 * browser has resolved them for the present theme.
 * @type {(ramp: Element, highest: number) => Uint32Array}
 */
function palette(ramp, highest) {
  const style = getComputedStyle(ramp);
  const strip = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(256, 1).getContext("2d")
  );
  const gradient = strip.createLinearGradient(0.5, 0, highest + 0.5, 0);
  gradient.addColorStop(0, style.borderLeftColor);
  gradient.addColorStop(0.5, style.borderTopColor);
  gradient.addColorStop(1, style.borderRightColor);
  strip.fillStyle = gradient;
  strip.fillRect(0, 0, highest + 1, 1);
  strip.fillStyle = style.color;
  strip.fillRect(highest + 1, 0, 1, 1);
  return new Uint32Array(strip.getImageData(0, 0, 256, 1).data.buffer);
}
