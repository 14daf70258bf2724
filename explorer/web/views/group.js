/** Views laid out together. `Group` in the parser describes each layout. */

import { box, heading, Latest, typed, whenShown } from "../dom.js";
import { splitter } from "../splitter.js";
import { html, nothing, render } from "../vendor/lit-html.js";

/** @import { Context } from "../context.js" */
/** @import { GroupView } from "../payloads/views.js" */

const MOST_SEGMENTS = 5;
const LONGEST_SEGMENTS = 44;

/**
 * @param {GroupView} view
 * @param {Context} context
 * @returns {HTMLElement}
 */
export function draw(view, context) {
  const layouts = { stack, row, fill, beside, folded, choice };
  return layouts[view.layout](view, context);
}

/** @type {typeof draw} */
function stack(view, context) {
  const members = view.views.map((member) => box("group-member", context.draw(member)));
  return box("group-stack", html`${heading(view)}<div class="group-members">${members}</div>`);
}

/** @type {typeof draw} */
function row(view, context) {
  const members = view.views.map(context.draw);
  return box("group-row", html`${heading(view)}<div class="group-members">${members}</div>`);
}

/** @type {typeof draw} */
function fill(view, context) {
  const { views } = view;
  const last = views.at(-1);
  const above = views.slice(0, -1);
  const top = above.length || (view.title && !view.titled);
  return box("group-fill x-fill", [
    top ? pane("group-top", stack({ ...view, views: above }, context)) : nothing,
    last ? pane("group-rest x-fill", context.draw(last)) : nothing,
  ]);
}

/** @type {typeof draw} */
function beside(view, context) {
  const [first, ...rest] = view.views;
  const column = pane("group-column", context.draw(first));
  const main = fill({ ...view, title: "", views: rest }, context);
  return box("group-beside x-fill", html`<div>${column}${splitter(column, "after")}${main}</div>`);
}

/** @type {typeof draw} */
function folded(view, context) {
  const content = box("group-unfolded");
  const unfold = {
    handleEvent: () => render(stack({ ...view, titled: true }, context), content),
    once: true,
  };
  return box(
    "group-folded",
    html`<details @toggle=${unfold}><summary class="x-title">${view.title}</summary>${content}</details>`,
  );
}

/** @type {typeof draw} */
function choice(view, context) {
  const { views } = view;
  const element = box("group-choice x-fill");
  const content = pane("group-rest x-fill", nothing);
  const shown = new Latest();
  const isShared = view.chosen !== undefined;
  let current = view.chosen ?? 0;
  const choose = (/** @type {number} */ index) => {
    if (isShared) context.call(view, "choose", { index });
    show(index);
  };
  const show = (/** @type {number} */ chosen) => {
    current = chosen;
    const caption =
      view.title && !view.titled ? html`<h3 class="x-title">${view.title}</h3>` : nothing;
    const bar = html`<div class="x-toolbar">${caption}${chooser(view, chosen, choose)}</div>`;
    render(html`${bar}${content}`, element);
    render(context.until(shown.next()).draw({ ...views[chosen], titled: true }), content);
  };
  const catchUp = async () => {
    const chosen = await context.call(view, "choose", {});
    if (chosen !== current) show(chosen);
  };
  if (views.length) show(current);
  if (isShared) whenShown(element, () => context.busy(catchUp()), context.signal);
  return element;
}

/**
 * Buttons for a few short titles, otherwise a list.
 * @param {GroupView} view
 * @param {number} chosen
 * @param {(index: number) => void} choose
 */
function chooser(view, chosen, choose) {
  const titles = view.views.map(({ title }) => title);
  const label = view.title || "Show";
  if (titles.length > MOST_SEGMENTS || titles.join("").length > LONGEST_SEGMENTS) {
    return html`<select class="x-input" aria-label=${label}
      @change=${(/** @type {Event} */ event) => choose(Number(typed(event)))}>
      ${titles.map((title, index) => html`<option value=${index} .selected=${index === chosen}>${title}</option>`)}
    </select>`;
  }
  return html`<div class="x-segments" role="group" aria-label=${label}>
    ${titles.map(
      (title, index) =>
        html`<button class="x-button" aria-pressed=${index === chosen} @click=${() => choose(index)}>${title}</button>`,
    )}
  </div>`;
}

/**
 * A box that may scroll.
 * @param {string} className
 * @param {unknown} content
 */
function pane(className, content) {
  const element = box(`x-pane ${className}`, content);
  element.tabIndex = 0;
  return element;
}
