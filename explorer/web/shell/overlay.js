/**
 * The explorer as a layer over some other page. Putting it away keeps the file open.
 * It has an entry of its own in the tab's history, so that Back puts it away and stays on the page.
 */

import { box } from "../dom.js";
import { icon } from "../icons.js";
import { html } from "../vendor/lit-html.js";

export class Overlay {
  #host;
  #explorer;
  #wayBack;
  #onEntry;
  #hasOwnEntry = false;
  /** @type {HTMLElement[]} The parts of the page that were made inert. */
  #covered = [];
  /** @type {Element | null} */
  #focused = null;

  /**
   * @param {HTMLElement} host
   * @param {HTMLElement} explorer
   * @param {() => void} onLeave Escape or Back was pressed.
   * @param {() => void} onEntry The tab is at another entry of its history.
   */
  constructor(host, explorer, onLeave, onEntry) {
    addEventListener("popstate", () => {
      this.#hasOwnEntry = false;
      if (this.shown) onLeave();
      onEntry();
    });
    this.#onEntry = onEntry;
    explorer.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.defaultPrevented) onLeave();
    });
    this.#host = host;
    this.#explorer = explorer;
    this.#wayBack = box(
      "shell-way-back",
      html`<button class="x-button x-primary" @click=${() => this.show()}>${icon("file")}Back to the open file</button>`,
    );
    Object.assign(explorer, {
      role: "dialog",
      ariaModal: "true",
      ariaLabel: "Explorer",
    });
  }

  get shown() {
    return this.#covered.length > 0;
  }

  show() {
    if (this.shown) return;
    history.pushState(null, "");
    this.cover();
    this.#onEntry();
  }

  /** Like `show`, when the tab is at the explorer's entry already. */
  cover() {
    this.#hasOwnEntry = true;
    this.#wayBack.remove();
    this.#host.hidden = false;
    this.#focused = document.activeElement;
    const parts = /** @type {HTMLElement[]} */ ([...document.body.children]);
    this.#covered = parts.filter((part) => !part.contains(this.#host) && !part.inert);
    for (const part of this.#covered) part.inert = true;
    this.#explorer.focus();
  }

  /** @param {boolean} fileIsOpen */
  hide(fileIsOpen) {
    if (this.#hasOwnEntry) history.back();
    this.#hasOwnEntry = false;
    this.#host.hidden = true;
    for (const part of this.#covered.splice(0)) part.inert = false;
    if (fileIsOpen) document.body.append(this.#wayBack);
    if (this.#focused instanceof HTMLElement) this.#focused.focus();
  }
}
