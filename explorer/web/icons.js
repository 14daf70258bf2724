/** Line icons on a grid of 16, drawn in the colour of the text. */

import { html } from "./vendor/lit-html.js";

const PATHS = {
  back: "M10 3 5 8l5 5",
  close: "M4 4l8 8M12 4l-8 8",
  copy: "M6 6h7.5v7.5H6zM10 3.5v-1H2.5V10h1",
  down: "M4 6l4 4 4-4",
  download: "M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
  error: "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5zM8 4.75v3.75M8 11v.1",
  expand: "M9.5 2.5h4v4M6.5 13.5h-4v-4M13.5 2.5 9.5 6.5M2.5 13.5l4-4",
  external: "M9.5 2.5h4v4M13.5 2.5 7.5 8.5M12 9.5v4H2.5V4h4",
  file: "M3.5 1.75h5.5l3.5 3.5v9h-9zM9 2v3.5h3.5",
  folder: "M1.75 3h4.5l1.5 2h6.5v8H1.75z",
  info: "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5zM8 7.5v3.75M8 5v.1",
  minus: "M3 8h10",
  plus: "M3 8h10M8 3v10",
  right: "M6 4l4 4-4 4",
  table: "M2 3h12v10H2zM2 6.5h12M2 9.75h12M6 6.5V13",
  up: "M4 10l4-4 4 4",
  warning: "M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.1",
};

/** @param {keyof typeof PATHS} name */
export function icon(name) {
  return html`<svg class="x-icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
}

/**
 * A button that shows only an icon.
 * @param {keyof typeof PATHS} name
 * @param {string} label
 * @param {() => void} press
 */
export function iconButton(name, label, press) {
  return html`<button class="x-button x-quiet" title=${label} aria-label=${label} @click=${press}>${icon(name)}</button>`;
}
