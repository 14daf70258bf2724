/** `#explorer` itself: its state, its file inputs, and what it shows when no document is in sight. */

import { box } from "../dom.js";
import { icon } from "../icons.js";
import { SchemaPanel } from "../schemas/panel.js";
import { failure, progressBar } from "../status.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { Activity } from "./activity.js";
import { documentList } from "./documents.js";
import { fromList } from "./intake.js";
import { welcome } from "./welcome.js";

/** @import { Progress } from "../context.js" */
/** @import { App } from "./app.js" */
/** @import { Workspace } from "./workspace.js" */

/**
 * @typedef {object} Scene
 * @property {"loading" | "idle" | "opening" | "ready" | "failed"} state
 * @property {boolean} [awaited] A file will open when the wait is over.
 * @property {Progress} [progress] Of opening it.
 * @property {() => void} [cancel] Gives up opening it.
 * @property {Workspace} [workspace]
 * @property {unknown} [error]
 */

export class Screen {
  element = Object.assign(box("shell"), { id: "explorer", tabIndex: -1 });
  busy = new Activity((active) => this.#showBusy(active));
  /** @type {Scene} */
  scene = { state: "loading" };
  /** @type {Progress} */
  #stage = { label: "Starting", done: 0, total: null };
  /** @type {WeakMap<Workspace, [Element, ScrollToOptions][]>} How those out of sight were scrolled. */
  #scrolls = new WeakMap();
  #app;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.schemaPanel = new SchemaPanel(app, () => this.#draw());
  }

  /** @param {Scene} scene */
  show(scene) {
    const focused = this.element.contains(document.activeElement);
    const { dataset } = this.element;
    const [before, after] = [this.scene.workspace, scene.workspace];
    if (before && before !== after) this.#putAway(before);
    this.scene = scene;
    after?.comparing.draw();
    this.#draw();
    if (after && before !== after) {
      for (const [pane, position] of this.#scrolls.get(after) ?? []) pane.scrollTo(position);
      this.element
        .querySelector(".documents li:has([aria-current=true])")
        ?.scrollIntoView({ block: "nearest" });
    }
    if (dataset.state !== scene.state) dataset.state = scene.state;
    for (const key of /** @type {const} */ (["format", "message"])) {
      const value = after?.document[key];
      if (value) dataset[key] = value;
      else delete dataset[key];
    }
    // The button that was pressed may have gone with the last scene.
    if (focused && !this.element.contains(document.activeElement)) this.element.focus();
  }

  /** @param {Progress} stage Of starting the runtime. */
  showStage(stage) {
    this.#stage = stage;
    this.#draw();
  }

  /** @param {Workspace} workspace It is leaving the page, and any question about it is declined. */
  #putAway(workspace) {
    this.#scrolls.set(workspace, scrollsWithin(workspace.element));
    for (const dialog of this.element.querySelectorAll("dialog")) {
      if (workspace.element.contains(dialog) || dialog.matches(".saving-consent")) dialog.close();
    }
  }

  /** @param {boolean} active */
  #showBusy(active) {
    const update = () => this.element.setAttribute("aria-busy", String(this.busy.active));
    // The next frame may lay out something new, which starts more work.
    if (active || document.hidden) update();
    else requestAnimationFrame(() => setTimeout(update));
  }

  #draw() {
    const chosen = (/** @type {Event} */ event) => this.#chosen(event);
    render(
      html`<input id="open-file" type="file" multiple hidden @change=${chosen} />
        <input id="open-folder" type="file" webkitdirectory hidden @change=${chosen} />
        <input id="open-schemas" type="file" multiple hidden @change=${chosen} />
        ${documentList(this.#app)}${this.scene.workspace?.element ?? this.#withoutFile()}${this.#app.notices.element}`,
      this.element,
    );
  }

  #withoutFile() {
    const app = this.#app;
    const status = this.#status();
    const leave = html`<div class="x-toolbar shell-leave">
      <button class="x-button x-quiet" @click=${() => app.hide()}>${icon("back")}Back to the page</button>
    </div>`;
    return html`${app.settings.overlay ? leave : nothing}
      ${this.scene.awaited ? html`<div class="later-waiting">${status}</div>` : welcome(app, status, this.schemaPanel)}`;
  }

  #status() {
    const { state, progress = this.#stage, error, cancel: giveUp } = this.scene;
    const cancel = html`<button class="x-button x-quiet" @click=${giveUp}>Cancel</button>`;
    const retry = html`<button class="x-button" @click=${() => this.#app.retry()}>Try again</button>`;
    if (state === "idle") return nothing;
    if (state === "failed") return failure(error, retry);
    return html`<div role="status">${progressBar(progress, giveUp ? cancel : nothing)}</div>`;
  }

  /** @param {Event} event */
  #chosen(event) {
    const input = /** @type {HTMLInputElement} */ (event.target);
    const files = fromList(input.files ?? []);
    // So that choosing the same file again is a change.
    input.value = "";
    if (files.length)
      this.#app.openFiles(files, input.id === "open-schemas" ? "schemas" : "choice");
  }
}

/**
 * Browsers forget how an element was scrolled when it leaves the page.
 * @param {Element} root
 * @returns {[Element, ScrollToOptions][]}
 */
function scrollsWithin(root) {
  const scrolled = [...root.querySelectorAll("*")].filter((e) => e.scrollTop || e.scrollLeft);
  return scrolled.map((pane) => [pane, { top: pane.scrollTop, left: pane.scrollLeft }]);
}
