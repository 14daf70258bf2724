/** Small helpers for building elements. Text from files only ever goes in as text. */

import { html, nothing, render } from "./vendor/lit-html.js";

/** @import { View } from "./payloads/views.js" */

let lastId = 0;

/**
 * @param {string} className
 * @param {unknown} [content] Anything a template may hold.
 */
export function box(className, content) {
  const element = document.createElement("div");
  element.className = className;
  if (content !== undefined) render(content, element);
  return element;
}

/** @param {string} prefix */
export function uniqueId(prefix) {
  lastId += 1;
  return `${prefix}-${lastId}`;
}

/**
 * A view's title, unless its parent has shown it already and said so with `titled`.
 * @param {View} view
 */
export function heading(view) {
  if (!view.title || view.titled) return nothing;
  return html`<h3 class="x-title x-heading">${view.title}</h3>`;
}

/**
 * Text in which `backticks` mark code.
 * @param {string} text
 */
export function prose(text) {
  return text
    .split(/`+([^`]+)`+/)
    .map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}

/**
 * A long name that wraps at its slashes and dots, in preference to anywhere.
 * @param {string} name
 */
export function breakable(name) {
  return name
    .split(/(?<=\/)|(?=\.[a-z])/)
    .map((part, index) => (index ? html`<wbr />${part}` : part));
}

/**
 * What has been typed into the control that an event came from.
 * @param {Event} event
 */
export function typed(event) {
  return /** @type {HTMLInputElement} */ (event.target).value;
}

/**
 * A `keydown` listener that acts on what has been typed when Enter is pressed.
 * @param {(text: string) => void} act
 */
export function onEnter(act) {
  return (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Enter" && typed(event).trim()) act(typed(event));
  };
}

/**
 * A number in a `data-` attribute of the event's target or of something around it.
 * @param {Event} event
 * @param {string} name
 */
export function numberAt(event, name) {
  const holder = /** @type {Element} */ (event.target).closest(`[data-${name}]`);
  return holder ? Number(holder.getAttribute(`data-${name}`)) : null;
}

/** Gives out signals of which only the newest is live, for work that overtakes itself. */
export class Latest {
  #controller = new AbortController();

  next() {
    this.#controller.abort();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }

  abort() {
    this.#controller.abort();
  }
}

/**
 * Call `act` whenever an element comes into sight, as it does when its tab is chosen.
 * @param {Element} element
 * @param {() => void} act
 * @param {AbortSignal} signal
 */
export function whenShown(element, act, signal) {
  const observer = new IntersectionObserver((changes) => {
    if (changes.at(-1)?.isIntersecting) act();
  });
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
}
