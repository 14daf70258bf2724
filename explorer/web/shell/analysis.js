/** The open file's background work: checksums, indexes and whatever its format adds. */

import { isAbort } from "../context.js";
import { Latest } from "../dom.js";
import { progressBar } from "../status.js";
import { html, nothing } from "../vendor/lit-html.js";

/** @import { Context, Progress } from "../context.js" */
/** @import { DocumentView, Status } from "../payloads/document.js" */
/** @import { LaterView } from "../payloads/views.js" */

/** Views ask the worker again each time they are told, which slows the work they are watching. */
const TELL_EVERY_MS = 400;
/** Nor are they told when the work will be over as soon as this, since they then draw again. */
const NEARLY_OVER_MS = 800;

/**
 * @typedef {object} Listeners
 * @property {() => void} onChange The status needs redrawing.
 * @property {(status: Status) => void} onStatus
 * @property {(tabs: LaterView[]) => void} onTabs Some tabs are only known once all is read.
 * @property {(corrected: DocumentView) => void} onCorrected A file is not what its name suggested.
 * @property {(event: "progress" | "settled", progress?: Progress) => void} tellViews
 */

export class Analysis {
  #document;
  #context;
  #listeners;
  #runs = new Latest();
  /** @type {Progress | null} */
  #progress = null;
  #paused = false;
  /** It has stopped by itself, since going on would download a large file. */
  #isHeldBack = false;
  #isDone = false;
  #startedAt = 0;
  #toldAt = 0;

  /**
   * @param {DocumentView} document
   * @param {Context} context
   * @param {Listeners} listeners
   */
  constructor(document, context, listeners) {
    this.#document = document;
    this.#context = context;
    this.#listeners = listeners;
  }

  get isPaused() {
    return this.#paused;
  }

  /** Whether it is neither under way nor paused. */
  get isDone() {
    return this.#isDone;
  }

  /**
   * Resolves when the work is done or paused.
   * @param {{ isAsked?: boolean }} [how] Only the user's asking downloads a large file.
   */
  async run({ isAsked = false } = {}) {
    this.#paused = this.#isHeldBack = this.#isDone = false;
    this.#startedAt = performance.now();
    this.#toldAt = this.#startedAt;
    const options = { signal: this.#runs.next(), onProgress: this.#advanced.bind(this) };
    try {
      const how = { is_asked: isAsked };
      const status = await this.#context.call(this.#document, "analyse", how, options);
      if (!status) {
        this.#paused = this.#isHeldBack = true;
        return await this.#fetchStatus();
      }
      if ("handle" in status) return this.#listeners.onCorrected(status);
      this.#listeners.onStatus(status);
      this.#listeners.onTabs(status.tabs);
      this.#isDone = true;
    } catch (error) {
      this.#paused = true;
      if (!isAbort(error)) throw error;
      await this.#fetchStatus();
    } finally {
      this.#progress = null;
      this.#listeners.onChange();
      this.#listeners.tellViews("settled");
    }
  }

  status() {
    if (this.#paused) {
      const label = this.#isHeldBack ? `Read all ${this.#document.sizeText}` : "Resume";
      return html`<span class="x-badge x-warning">Partly read</span>
        <button class="x-button" @click=${() => this.run({ isAsked: true })}>${label}</button>`;
    }
    const cancel = html`<button class="x-button" @click=${() => this.#runs.abort()}>Cancel</button>`;
    return this.#progress ? progressBar(this.#progress, cancel) : nothing;
  }

  /** @param {Progress} progress */
  #advanced(progress) {
    this.#progress = progress;
    this.#listeners.onChange();
    const [now, { done, total }] = [performance.now(), progress];
    const left = total ? ((now - this.#startedAt) * (total - done)) / done : Infinity;
    if (now - this.#toldAt < TELL_EVERY_MS || left < NEARLY_OVER_MS) return;
    this.#toldAt = now;
    this.#listeners.tellViews("progress", progress);
    this.#fetchStatus();
  }

  async #fetchStatus() {
    this.#listeners.onStatus(await this.#context.call(this.#document, "status"));
  }
}
