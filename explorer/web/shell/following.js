/** Keeps asking `wirebook open` about a document's logs, and has what is new in them read. */

import { isAbort } from "../context.js";
import { html, nothing } from "../vendor/lit-html.js";
import { answer, liveFiles, POLL_MS, pause } from "./served.js";

/** @import { Context } from "../context.js" */
/** @import { DocumentView } from "../payloads/document.js" */
/** @import { Analysis } from "./analysis.js" */
/** @import { Served } from "./served.js" */
/** @import { Slot } from "./slot.js" */

/**
 * @typedef {object} Parts
 * @property {Analysis} analysis
 * @property {() => void} onChange The status needs redrawing.
 * @property {() => Promise<void>} onGrown The files are longer or more, and about to be read.
 */

export class Following {
  #slot;
  #document;
  #context;
  #parts;
  /** The server's mark of the last list that was taken in. */
  #known = "";
  /** @type {Error | null} Why the last attempt failed. */
  #trouble = null;
  /** Reading broke off for want of a connection, and not because the user cancelled it. */
  #isBrokenOff = false;

  /**
   * @param {Slot} slot
   * @param {DocumentView} document
   * @param {Context} context It goes on for as long as this lasts.
   * @param {Parts} parts
   */
  constructor(slot, document, context, parts) {
    this.#slot = slot;
    this.#document = document;
    this.#context = context;
    this.#parts = parts;
    if (slot.request.served) this.#keepAsking(slot.request.served);
  }

  status() {
    if (this.#trouble) return html`<span class="x-badge x-warning">No longer live</span>`;
    if (this.#parts.analysis.isPaused || !this.#document.hasLens) return nothing;
    return html`<span class="x-badge" title="New points and runs appear as they are written">Live</span>`;
  }

  /** @param {Served} served */
  async #keepAsking(served) {
    const { signal } = this.#context;
    for (let took = 0; ; ) {
      // However slow a folder is to list, the server rests for longer than it works.
      await pause(Math.max(POLL_MS, 2 * took));
      if (signal.aborted) return;
      if (!this.#parts.analysis.isDone && !this.#isBrokenOff) continue;
      try {
        const started = performance.now();
        const headers = { "If-None-Match": this.#known };
        const response = await answer(`${served.url}logs`, { signal, headers });
        took = performance.now() - started;
        if (response.ok) await this.#takeIn(served, response);
        if (this.#isBrokenOff) await this.#read();
        this.#note(null);
      } catch (error) {
        if (!isAbort(error) && !signal.aborted) this.#note(/** @type {Error} */ (error));
      }
    }
  }

  /**
   * @param {Served} served
   * @param {Response} response
   */
  async #takeIn(served, response) {
    const files = liveFiles(served, await response.json());
    const logs = files.map(({ name, blob }) => ({ ...blob, name }));
    const { item } = this.#slot.choices;
    const growth = await this.#context.call(this.#document, "follow", { logs, item });
    this.#known = response.headers.get("ETag") ?? "";
    if (growth === "rewritten") this.#slot.open();
    if (growth !== "grown") return;
    await this.#parts.onGrown();
    await this.#read();
  }

  async #read() {
    this.#isBrokenOff = true;
    await this.#parts.analysis.run();
    this.#isBrokenOff = false;
  }

  /** @param {Error | null} trouble */
  #note(trouble) {
    if (trouble?.message === this.#trouble?.message) return;
    this.#trouble = trouble;
    const message = `${trouble?.message} ${this.#slot.name} is shown as it last was.`;
    this.#slot.app.notices.report(trouble && { ...trouble, message });
    this.#parts.onChange();
  }
}
