/** A box for each open dimension of a model's inputs. Every shape on the page follows them. */

import { box, heading, typed } from "../dom.js";
import { html, render } from "../vendor/lit-html.js";

/** @import { Context } from "../context.js" */
/** @import { DimensionsView } from "../payloads/views.js" */

/**
 * @param {DimensionsView} view
 * @param {Context} context
 */
export function draw(view, context) {
  const element = box("dimensions");
  let { sizes, warnings } = view;
  /** @type {Map<string, string>} By a dimension's name, what is wrong with the text in its box. */
  const mistakes = new Map();

  /**
   * @param {string} name
   * @param {string} text
   */
  async function choose(name, text) {
    const mistake = await context.call(view, "choose", { name, text });
    if (mistake) mistakes.set(name, mistake);
    else mistakes.delete(name);
    context.revise();
  }

  /** @param {[string, string]} dimension */
  const field = ([name, size]) => html`<label class="x-field" title=${name}>
    <code>${name}</code>
    <input class="x-input" inputmode="numeric" placeholder="any" aria-invalid=${mistakes.has(name)}
      .value=${size} @change=${(/** @type {Event} */ event) => context.busy(choose(name, typed(event)))} />
  </label>`;

  const show = () =>
    render(
      html`${heading(view)}
        <div class="dimensions-boxes" role="group" aria-label=${view.title}>${sizes.map(field)}</div>
        <div role="status">
          ${[...mistakes.values(), ...warnings].map((text) => html`<p>${text}</p>`)}
        </div>`,
      element,
    );

  context.on("settled", async () => {
    const latest = await context.call(view, "describe");
    for (const [index, [name, size]] of latest.sizes.entries()) {
      if (size !== sizes[index][1]) mistakes.delete(name);
    }
    ({ sizes, warnings } = latest);
    show();
  });
  show();
  return element;
}
