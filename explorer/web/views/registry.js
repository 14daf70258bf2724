/** Which module draws which kind of view. The small ones come with the shell. */

import { box } from "../dom.js";
import { failure } from "../status.js";
import { html, render } from "../vendor/lit-html.js";
import * as dimensions from "./dimensions.js";
import * as download from "./download.js";
import * as facts from "./facts.js";
import * as group from "./group.js";
import * as later from "./later.js";
import * as live from "./live.js";
import * as picture from "./picture.js";
import * as table from "./table.js";
import * as text from "./text.js";

/** @import { Context } from "../context.js" */
/** @import { View } from "../payloads/views.js" */

/** @typedef {{ draw(view: View, context: Context): HTMLElement }} ViewModule Draws one kind. */

const ON_DEMAND = ["graph", "board", "rows", "tensor", "outline", "treemap", "operator"];

/** @type {Map<string, ViewModule>} */
const modules = new Map(
  Object.entries({ dimensions, download, facts, group, later, live, picture, table, text }),
);
/** @type {Map<string, number>} */
const failures = new Map();

/**
 * @param {View} view
 * @param {Context} context
 */
export function drawView(view, context) {
  const module = modules.get(view.kind);
  if (module) return module.draw(view, context);
  const slot = box("x-slot");
  const attempt = async () => {
    try {
      const loaded = await load(view.kind);
      if (!context.signal.aborted) render(loaded.draw(view, context), slot);
    } catch (error) {
      const retry = html`<button class="x-button" @click=${start}>Try again</button>`;
      render(html`<div class="later-failure">${failure(error, retry)}</div>`, slot);
    }
  };
  const start = () => context.drawing(attempt());
  start();
  return slot;
}

/** Fetch the other modules while there is nothing to draw. One that fails is tried when needed. */
export function preloadViews() {
  return Promise.allSettled(ON_DEMAND.map(load));
}

/** @param {string} kind */
async function load(kind) {
  // A browser remembers that an address failed, so each further attempt needs a new one.
  const failed = failures.get(kind) ?? 0;
  try {
    /** @type {ViewModule} */
    const module = await import(`./${kind}.js${failed ? `?attempt=${failed}` : ""}`);
    modules.set(kind, module);
    return module;
  } catch (cause) {
    failures.set(kind, failed + 1);
    throw new Error(`Could not load ${kind}.js. Check the connection, or reload the page.`, {
      cause,
    });
  }
}
