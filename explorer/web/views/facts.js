/** Labelled values. One that has a place selects it when pressed. */

import { samePlace, selectAlone } from "../context.js";
import { box, breakable, heading } from "../dom.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { count } from "../wording.js";

/** @import { Context } from "../context.js" */
/** @import { Fact, FactsView } from "../payloads/views.js" */

/**
 * @param {FactsView} view
 * @param {Context} context
 */
export function draw(view, context) {
  const { facts } = view;
  const values = facts.map(({ value }) => {
    if (typeof value === "object") return context.draw(value);
    return typeof value === "number" ? count(value) : value;
  });

  /** @type {(fact: Fact, index: number) => unknown} */
  const entry = ({ label, value, place, note, code }, index) => {
    const pressable = (/** @type {unknown} */ content) =>
      html`<button class="facts-place" aria-current=${samePlace(place, context.selection())}
        @click=${() => selectAlone(context, place)}>${content}</button>`;
    const nested = typeof value === "object";
    const text = html`<span class=${code ? "facts-value x-code" : "facts-value"}>${values[index]}</span>`;
    const ownValue = place ? pressable(text) : text;
    return html`<div>
      <dt>${place && nested ? pressable(breakable(label)) : breakable(label)}</dt>
      <dd>
        ${nested ? values[index] : ownValue}
        ${note ? html`<span class="facts-note">${note}</span>` : nothing}
      </dd>
    </div>`;
  };

  const element = box("facts");
  const layout = view.tiles ? "facts-tiles" : "facts-list";
  const redraw = () =>
    render(html`${heading(view)}<dl class=${layout}>${facts.map(entry)}</dl>`, element);
  context.on("selection", redraw);
  redraw();
  return element;
}
