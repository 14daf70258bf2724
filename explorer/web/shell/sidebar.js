/** The pane beside the tabs: an item's detail above, and the inspector below. Empty, it is gone. */

import { box, Latest } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { splitter } from "../splitter.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { inspector, referenceLink } from "./inspector.js";
import { createContext, either } from "./scope.js";

/** @import { Context } from "../context.js" */
/** @import { Selection } from "../payloads/document.js" */
/** @import { View } from "../payloads/views.js" */
/** @import { Actions } from "./inspector.js" */
/** @import { Services } from "./scope.js" */

/** @typedef {{ title: string, element: HTMLElement, life: AbortController }} Detail */

export class Sidebar {
  element = box("sidebar");
  splitter = splitter(this.element, "before");
  #services;
  #context;
  #actions;
  /** @type {Selection | null} */
  #selection = null;
  /** @type {HTMLElement | null} The image that the selected bytes are. */
  #picture = null;
  #selections = new Latest();
  /** @type {Detail[]} Each was opened from the one before it. */
  #details = [];
  #widened = false;
  /** Whether it was the detail that asked for that, and not the user. */
  #isWidenedForOne = false;
  /** Whether the inspector is open under a detail, which otherwise gets its room. */
  #unfolded = false;

  /**
   * @param {Services} services
   * @param {Context} context
   * @param {() => Actions} actions
   */
  constructor(services, context, actions) {
    this.#services = services;
    this.#context = context;
    this.#actions = actions;
    this.draw();
  }

  get shown() {
    return Boolean(this.#selection || this.#details.length);
  }

  /** @param {Selection | null} selection */
  inspect(selection) {
    this.#selection = selection;
    const context = this.#context.until(this.#selections.next());
    context.keep(selection);
    this.#picture = selection?.picture ? context.draw(selection.picture) : null;
    this.draw();
  }

  /**
   * @param {View | null} view
   * @param {number} [depth] How many of the details now open lead to this one.
   */
  showDetail(view, depth = 0) {
    for (const { life } of this.#details.splice(depth)) life.abort();
    if (!depth && (this.#isWidenedForOne || (view && "isWide" in view && !this.#widened))) {
      this.#widened = this.#isWidenedForOne = Boolean(view && "isWide" in view);
    }
    if (view) {
      const life = new AbortController();
      const showDetail = (/** @type {View | null} */ next) => this.showDetail(next, depth + 1);
      const context = createContext(
        { ...this.#services, showDetail },
        either(this.#context.signal, life.signal),
      );
      const element = box("sidebar-view x-pane x-fill", context.draw({ ...view, titled: true }));
      element.tabIndex = 0;
      this.#details.push({ title: view.title || "Detail", element, life });
    }
    this.draw();
  }

  /** Uncover the tabs, if an enlarged detail is over them. */
  shrink() {
    this.#widened = this.#isWidenedForOne = false;
    this.draw();
  }

  close() {
    this.showDetail(null);
    this.#context.select(null);
  }

  draw() {
    const detail = this.#details.at(-1);
    this.element.hidden = !this.shown;
    this.splitter.hidden = !this.shown;
    this.element.classList.toggle("sidebar-detailed", Boolean(detail));
    this.element.classList.toggle("sidebar-widened", Boolean(detail) && this.#widened);
    for (const other of this.#details) other.element.hidden = other !== detail;
    render(
      html`${detail ? this.#detailPane(detail) : nothing}
        ${this.#selection ? this.#inspectorPane(this.#selection, Boolean(detail)) : nothing}`,
      this.element,
    );
  }

  /** @param {Detail} detail */
  #detailPane({ title }) {
    const depth = this.#details.length - 1;
    const widen = () => {
      this.#widened = !this.#widened;
      this.draw();
    };
    return html`<section class="sidebar-detail x-fill" aria-label="Detail">
      <div class="sidebar-top">
        ${depth ? iconButton("back", "Back", () => this.showDetail(null, depth)) : nothing}
        <h2 class="x-title" title=${title}>${title}</h2>
        <button class="x-button x-quiet" aria-label="Enlarge" title="Enlarge" aria-pressed=${this.#widened}
          @click=${widen}>${icon("expand")}</button>
        ${iconButton("close", "Close the detail", () => this.close())}
      </div>
      ${this.#details.map(({ element }) => element)}
    </section>`;
  }

  /**
   * @param {Selection} selection
   * @param {boolean} underDetail
   */
  #inspectorPane(selection, underDetail) {
    const { label, type, guess, place } = selection;
    const actions = this.#actions();
    const open = !underDetail || this.#unfolded;
    const toggle = () => {
      this.#unfolded = !this.#unfolded;
      this.draw();
    };
    const fold = html`<button class="x-button x-quiet" aria-expanded=${open} @click=${toggle}>
      Inspect${icon(open ? "down" : "up")}
    </button>`;
    const bytes = html`<button class="x-button x-quiet" @click=${() => actions.showBytes?.(place)}>Show bytes</button>`;
    const body = html`<div class="inspector-body x-pane">${this.#picture}${inspector(selection, this.#context, actions)}</div>`;
    return html`<section class="inspector" aria-label="Inspector">
      <div class="sidebar-top">
        <h2 class="x-title" title="${label} ${type}">${label} <span class="inspector-type">${type}</span></h2>
        ${guess ? html`<span class="x-badge x-warning">guess</span>` : nothing}
        ${!open && actions.showBytes ? bytes : nothing}
        ${open ? nothing : referenceLink(selection, actions)}
        ${underDetail ? fold : iconButton("close", "Close the inspector", () => this.close())}
      </div>
      ${open ? body : nothing}
    </section>`;
  }
}
