/** The WAI-ARIA tabs pattern. A panel is drawn when first shown, and then keeps its state. */

import { box } from "../dom.js";
import { html, nothing, render } from "../vendor/lit-html.js";

/** @typedef {{ title: string, draw: (signal: AbortSignal) => HTMLElement }} Tab The signal aborts if its panel is discarded. */

/** A tab is known by its name, which is also what an address calls it. */
export class Tabs {
  list = box("shell-tabs");
  panels = box("shell-panels x-fill");
  current = "";
  #onShow;
  /** @type {Map<string, Tab>} */
  #tabs = new Map();
  /** @type {Map<string, HTMLElement>} */
  #panels = new Map();
  /** @type {Map<string, AbortController>} */
  #lives = new Map();
  /** @type {Set<string>} Those to draw afresh when they are next shown. */
  #outdated = new Set();

  /** @param {() => void} onShow */
  constructor(onShow) {
    this.#onShow = onShow;
    Object.assign(this.list, { role: "tablist", ariaLabel: "Views" });
    this.list.addEventListener("keydown", (event) => this.#pressed(event));
  }

  get names() {
    return [...this.#tabs.keys()];
  }

  /** @param {Tab[]} tabs All of them, including any that are here already. */
  offer(tabs) {
    const focused = this.list.matches(":focus-within");
    this.#tabs = new Map(tabs.map((tab) => [tab.title.toLowerCase().replaceAll(" ", "-"), tab]));
    this.#draw();
    if (focused) this.focus();
  }

  /** @param {string} name */
  show(name) {
    if (!this.#tabs.has(name) || name === this.current) return;
    this.current = name;
    if (this.#outdated.has(name)) this.#discard(name);
    for (const [other, panel] of this.#panels) panel.hidden = other !== name;
    this.#drawPanel();
    this.#draw();
    this.#onShow();
  }

  /**
   * Draw tabs afresh: the one in sight now, and the others when they are next shown.
   * @param {string[]} kept Those that stay as they are.
   */
  redrawAllBut(kept) {
    for (const name of this.#panels.keys()) if (!kept.includes(name)) this.#discard(name);
    this.#drawPanel();
    this.#draw();
  }

  /**
   * The same, but the one in sight too stays as it is until it is next shown.
   * @param {string[]} kept
   */
  outdateAllBut(kept) {
    for (const name of this.#panels.keys()) if (!kept.includes(name)) this.#outdated.add(name);
  }

  focus() {
    this.list.querySelectorAll("button")[this.names.indexOf(this.current)]?.focus();
  }

  /** @param {string} name */
  #discard(name) {
    this.#lives.get(name)?.abort();
    this.#panels.get(name)?.remove();
    this.#panels.delete(name);
    this.#outdated.delete(name);
  }

  /** The current tab's, unless it has one. */
  #drawPanel() {
    const name = this.current;
    const tab = this.#tabs.get(name);
    if (!tab || this.#panels.has(name)) return;
    const life = new AbortController();
    this.#lives.set(name, life);
    const panel = box("x-pane x-fill");
    Object.assign(panel, { role: "tabpanel", tabIndex: 0, id: `panel-${name}` });
    panel.setAttribute("aria-labelledby", `tab-${name}`);
    this.#panels.set(name, panel);
    this.panels.appendChild(panel).append(tab.draw(life.signal));
  }

  #draw() {
    const buttons = [...this.#tabs].map(([name, { title }]) => {
      const chosen = name === this.current;
      return html`<button role="tab" id="tab-${name}" aria-selected=${chosen} tabindex=${chosen ? 0 : -1}
        aria-controls=${this.#panels.get(name)?.id ?? nothing} @click=${() => this.show(name)}>${title}</button>`;
    });
    render(buttons, this.list);
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    const { names } = this;
    const at = names.indexOf(this.current);
    const index = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    this.show(names[(index + names.length) % names.length]);
    this.focus();
  }
}
