/** The welcome screen's list of the visitor's schemas, and its way to any message by name. */

import { prose } from "../dom.js";
import { html, nothing } from "../vendor/lit-html.js";
import { count, plural } from "../wording.js";

/** @import { SchemaProblem } from "../payloads/schema.js" */
/** @import { App } from "../shell/app.js" */
/** @import { OwnSchema } from "./own-schema.js" */

const MOST_MESSAGES_SHOWN = 8;
const MOST_PROBLEMS_SHOWN = 50;

/** @param {SchemaProblem} problem */
export function problemText({ file, line, message }) {
  return `${file}${line ? `:${line}` : ""}: ${message}`;
}

export class SchemaPanel {
  #app;
  #redraw;
  /** @type {string[]} Of every message, once the box for a name has been used. */
  #names = [];
  /** @type {unknown} */
  #table = nothing;

  /**
   * @param {App} app
   * @param {() => void} redraw
   */
  constructor(app, redraw) {
    this.#app = app;
    this.#redraw = redraw;
  }

  /** Nothing until the visitor has brought a schema. */
  list() {
    const { own } = this.#app.schemas;
    if (!own.length) return nothing;
    return html`<section class="schemas" aria-label="Your schemas">
      <h3 class="x-title">Your schemas <span class="x-muted">stay in this browser until you remove them</span></h3>
      ${own.map(this.#entry, this)}
    </section>`;
  }

  messageByName() {
    /** @param {SubmitEvent} event */
    const submit = async (event) => {
      event.preventDefault();
      const form = new FormData(/** @type {HTMLFormElement} */ (event.target), event.submitter);
      const name = String(form.get("name")).trim();
      if (form.has("new")) return this.#app.openEmpty(name);
      const all = await this.#app.busy.track(this.#app.schemas.everyContents());
      const owner = all.find(({ messages }) => messages.includes(name)) ?? all[all.length - 1];
      await this.#showTable(owner.handle, name);
    };
    const suggest = async () => {
      const all = await this.#app.schemas.everyContents();
      this.#names = [...new Set(all.flatMap(({ messages }) => messages))];
      this.#redraw();
    };
    return html`<form class="schemas-message" @submit=${submit}>
        <label class="x-title" for="message-name">Or start from a message's name</label>
        <input id="message-name" name="name" class="x-input x-code" list="message-names" required
          spellcheck="false" autocomplete="off" autocapitalize="off" @focus=${suggest} />
        <datalist id="message-names">${this.#names.map((name) => html`<option value=${name}></option>`)}</datalist>
        <button class="x-button">Show its fields</button>
        <button class="x-button" name="new">New message</button>
      </form>
      ${this.#table}`;
  }

  /** Its schema is being removed, or the worker that has it is gone. */
  closeTable() {
    this.#table = nothing;
  }

  /** @param {OwnSchema} schema */
  #entry(schema) {
    const { stored, contents, fileNames } = schema;
    const { messages = [], problems = [] } = contents ?? {};
    const remove = () => {
      this.closeTable();
      this.#app.busy.track(this.#app.schemas.remove(schema));
    };
    const show = async (/** @type {string} */ name) =>
      this.#showTable((await schema.linked()).handle, name);
    const more = (/** @type {number} */ rest) =>
      rest > 0 ? html`<span class="x-muted">and ${count(rest)} more</span>` : nothing;
    return html`<div class="schemas-entry">
      <div>
        <strong>${stored.name}</strong>
        <span class="x-muted x-spacer">
          ${plural(fileNames.length, "file")}${contents ? `, ${plural(messages.length, "message")}` : ""}
        </span>
        <button class="x-button x-quiet" aria-label="Remove ${stored.name}" @click=${remove}>Remove</button>
      </div>
      <div>
        ${messages
          .slice(0, MOST_MESSAGES_SHOWN)
          .map(
            (name) =>
              html`<button class="x-link x-code" @click=${() => show(name)}>${name}</button>`,
          )}
        ${more(messages.length - MOST_MESSAGES_SHOWN)}
      </div>
      ${problems
        .slice(0, MOST_PROBLEMS_SHOWN)
        .map(
          (problem) =>
            html`<p class=${problem.is_error ? "schemas-error" : "schemas-warning"}>${prose(problemText(problem))}</p>`,
        )}
      ${more(problems.length - MOST_PROBLEMS_SHOWN)}
    </div>`;
  }

  /**
   * @param {number | string} handle A schema's.
   * @param {string} name
   */
  async #showTable(handle, name) {
    const { busy, runtime } = this.#app;
    const [{ definitionTable }, view] = await busy.track(
      Promise.all([import("../views/definition.js"), runtime.call(handle, "definition", { name })]),
    );
    this.#table = definitionTable(view, (other) => this.#showTable(handle, other));
    this.#redraw();
    document.querySelector(".welcome .definition")?.scrollIntoView({ block: "nearest" });
  }
}
