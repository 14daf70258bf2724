/** Sizes as rectangles, one level at a time. The parser has laid them out. */

import { box, Latest } from "../dom.js";
import { icon } from "../icons.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { count } from "../wording.js";

/** @import { Context } from "../context.js" */
/** @import { Tile, TreemapView } from "../payloads/views.js" */

const TINTS = 8;
const NEARLY_ALL = 0.9;

/**
 * @param {TreemapView} view
 * @param {Context} context
 */
export function draw(view, context) {
  const element = box("treemap");
  const levels = new Latest();

  /**
   * @param {string[]} path
   * @param {boolean} [onwards] Go on through any level that is nearly all one part.
   * @returns {Promise<void>}
   */
  async function enter(path, onwards = true) {
    const focused = element.matches(":focus-within");
    const { tiles } = await context.call(view, "level", { path }, { signal: levels.next() });
    const [largest] = tiles;
    if (onwards && largest?.hasChildren && largest.w * largest.h > NEARLY_ALL)
      return enter([...path, largest.label]);
    const press = (/** @type {Tile} */ { place, label, hasChildren }) =>
      hasChildren ? enter([...path, label]) : context.select(place);
    const buttons = tiles.map((tile, index) => tileButton(tile, index, press));
    render(
      html`${trail(view, path, (above) => enter(above, false))}<div class="treemap-tiles">${buttons}</div>`,
      element,
    );
    if (focused)
      /** @type {HTMLElement | null} */ (element.querySelector(".treemap-tiles button"))?.focus();
  }

  context.drawing(enter([]));
  return element;
}

/**
 * @param {TreemapView} view
 * @param {string[]} path
 * @param {(path: string[]) => void} enter
 */
function trail(view, path, enter) {
  const steps = [`All ${view.totalText}`, ...path].map((label, depth) =>
    depth === path.length
      ? html`<span aria-current="true">${label}</span>`
      : html`<button class="x-link" @click=${() => enter(path.slice(0, depth))}>${label}</button>${icon("right")}`,
  );
  return html`<div class="treemap-trail"><h3 class="x-title">${view.title}</h3>${steps}</div>`;
}

/**
 * @param {Tile} tile
 * @param {number} index
 * @param {(tile: Tile) => void} press
 */
function tileButton(tile, index, press) {
  const { label, text, share, x, y, w, h } = tile;
  const figures = `${text} · ${(100 * share).toFixed(1)}%${tile.count > 1 ? ` · ${count(tile.count)} times` : ""}`;
  const position = `left: ${100 * x}%; top: ${100 * y}%; width: ${100 * w}%; height: ${100 * h}%`;
  return html`<button class="bytes-tint-${index % TINTS}" .style=${position} title="${label}: ${figures}"
    @click=${() => press(tile)}>
    <span><strong>${label}${tile.hasChildren ? icon("right") : nothing}</strong> ${figures}</span>
  </button>`;
}
