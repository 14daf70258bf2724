/** Brief messages over the foot of the explorer, and failures that no view took on. */

import { isAbort } from "../context.js";
import { box } from "../dom.js";
import { iconButton } from "../icons.js";
import { failure } from "../status.js";
import { html, nothing, render } from "../vendor/lit-html.js";

const SHOWN_MS = 3000;
const READING_MS_PER_CHARACTER = 60;

export class Notices {
  element = box("shell-notices");
  #message = "";
  /** @type {unknown} */
  #error = null;
  #timer = 0;

  constructor() {
    addEventListener("unhandledrejection", (event) => {
      // Any other rejection may be a bug in the page, which belongs in the console as well.
      if (isAbort(event.reason) || event.reason?.name === "RemoteError") event.preventDefault();
      const told = /** @type {Error | null} */ (this.#error)?.cause === event.reason;
      if (!isAbort(event.reason) && !told) this.report(event.reason);
    });
    this.#draw();
  }

  /** @param {string} message */
  announce(message) {
    this.#message = message;
    clearTimeout(this.#timer);
    const shown = Math.max(SHOWN_MS, message.length * READING_MS_PER_CHARACTER);
    if (message) this.#timer = setTimeout(() => this.announce(""), shown);
    this.#draw();
  }

  /** @param {unknown} error Stays until it is dismissed, or replaced by null. */
  report(error) {
    this.#error = error;
    this.#draw();
  }

  #draw() {
    const dismiss = iconButton("close", "Dismiss", () => this.report(null));
    render(
      html`${this.#error ? failure(this.#error, dismiss) : nothing}
        <div role="status">${this.#message ? html`<p class="shell-toast">${this.#message}</p>` : nothing}</div>`,
      this.element,
    );
  }
}
