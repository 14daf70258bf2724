/** Sorting what the user hands over into schemas, which are added, and data, which is opened. */

import { isAbort } from "../context.js";
import { problemText } from "../schemas/panel.js";
import { plural } from "../wording.js";

/** @import { Progress } from "../context.js" */
/** @import { Way } from "../runtime/protocol.js" */
/** @import { App } from "./app.js" */
/** @import { OwnSchema } from "../schemas/own-schema.js" */
/** @import { Scene } from "./screen.js" */
/** @import { Request, Slot } from "./slot.js" */

/** Some files, from when they are handed over until they are schemas or a document. */
export class Arrival {
  #app;
  #onChange;
  #life = new AbortController();
  /** @type {Progress | undefined} */
  #progress;

  /**
   * @param {App} app
   * @param {() => void} onChange Its scene has changed, or it was cancelled.
   */
  constructor(app, onChange) {
    this.#app = app;
    this.#onChange = onChange;
  }

  /** @returns {Scene | null} */
  get scene() {
    if (this.#life.signal.aborted) return null;
    const cancel = () => {
      this.#life.abort();
      this.#onChange();
    };
    const state = this.#app.isRunning ? "opening" : "loading";
    return { state, awaited: true, progress: this.#progress, cancel };
  }

  /**
   * @param {Request} request
   * @param {Way} way
   * @param {Slot | null} reader The open document that a schema without data is meant for.
   * @returns {Promise<{ data: Request | null, schema?: OwnSchema, isRead?: boolean }>}
   *   What is left to open, the schema that was added, and whether `reader` is now read with it.
   */
  async sort(request, way, reader) {
    const found = await this.#find(request, way);
    const { signal } = this.#life;
    signal.throwIfAborted();
    if (!found || !Object.keys({ ...found.texts, ...found.sets }).length) return { data: request };

    this.#advance({ label: "Reading the schema", done: 0, total: null });
    const schema = await this.#app.schemas.add(found, signal);
    const rest = request.files.filter(({ name }) => way !== "schemas" && found.rest.includes(name));
    // A source tree has other files beside its schemas. Loose files were each picked by hand.
    const isOptional = rest.every(({ name }) => /\/|\.zip$/i.test(name));
    const isRead = isOptional && (await reader?.tryWith(schema.stored.key, signal));
    if (rest.length) return { data: { ...request, files: rest, isOptional }, schema, isRead };
    // With nothing to read, a dropped descriptor set is worth seeing for itself.
    const isShownItself = way === "drop" && !reader && !Object.keys(found.texts).length;
    return { data: isShownItself ? request : null, schema, isRead };
  }

  /**
   * Null if the files cannot be looked into. Opening them then says why, and can be tried again.
   * @param {Request} request
   * @param {Way} way
   */
  async #find({ files }, way) {
    try {
      await this.#app.start();
      this.#advance({ label: "Opening", done: 0, total: null });
      return await this.#app.runtime.findSchemas(files, way, { signal: this.#life.signal });
    } catch (error) {
      if (way === "schemas" || isAbort(error)) throw error;
      return null;
    }
  }

  /** @param {Progress} progress */
  #advance(progress) {
    this.#progress = progress;
    this.#onChange();
  }
}

/**
 * Say what became of a schema. Its problems stay until dismissed, unless their list is in sight.
 * @param {App} app
 * @param {OwnSchema} schema
 * @param {string} outcome
 */
export function tellOf({ notices, shown }, { stored, contents }, outcome) {
  const { messages = [], problems = [] } = contents ?? {};
  notices.announce(`${stored.name} has ${plural(messages.length, "message")}. ${outcome}`.trim());
  if (!problems.length || !shown) return;
  const first = problems.find(({ is_error }) => is_error) ?? problems[0];
  const more = problems.length > 1 ? ` Schemas lists all ${problems.length} problems.` : "";
  notices.report(new Error(problemText(first) + more));
}
