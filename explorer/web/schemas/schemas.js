/** All the schemas that the visitor has brought, remembered in this browser until removed. */

import { isAbort } from "../context.js";
import { forgetSchema, recallSchemas, storeSchema } from "./store.js";

/** @import { SchemaContents, SchemaFiles } from "../payloads/schema.js" */
/** @import { Runtime } from "../runtime/bridge.js" */
/** @import { OwnSchema } from "./own-schema.js" */
/** @import { StoredSchema } from "./store.js" */

/** The handle of the site's own schema, which the worker always has. */
const SITE = "site";

export class Schemas {
  /** @type {OwnSchema[]} The newest first. */
  own = [];
  #runtime;
  #listeners;
  #recalled;

  /**
   * @param {Runtime} runtime
   * @param {{ onChange: () => void, onTrouble: (error: unknown) => void }} listeners
   */
  constructor(runtime, listeners) {
    this.#runtime = runtime;
    this.#listeners = listeners;
    this.#recalled = recallSchemas()
      .then(async (all) => {
        this.own = await Promise.all(all.map((stored) => this.#make(stored)));
        if (all.length) listeners.onChange();
      })
      .catch(listeners.onTrouble);
  }

  /**
   * The worker's handles for them. One that cannot be linked is reported, and holds up nothing.
   * @param {string} [first] The key of one that goes before the others.
   */
  async handles(first) {
    await this.#recalled;
    const outcomes = await Promise.allSettled(this.own.map((schema) => schema.linked()));
    if (outcomes.length) this.#listeners.onChange();
    const views = outcomes.flatMap((outcome) => {
      if (outcome.status === "fulfilled") return [outcome.value];
      if (!isAbort(outcome.reason)) this.#listeners.onTrouble(outcome.reason);
      return [];
    });
    views.sort((one, other) => Number(other.key === first) - Number(one.key === first));
    return views.map(({ handle }) => handle);
  }

  /** @returns {Promise<(SchemaContents & { handle: number | string })[]>} The site's comes last. */
  async everyContents() {
    const handles = [...(await this.handles()), SITE];
    return Promise.all(
      handles.map(async (handle) => ({
        handle,
        ...(await this.#runtime.call(handle, "contents")),
      })),
    );
  }

  /**
   * Link new files, with the schema that they complete or update if there is one.
   * @param {SchemaFiles} files
   * @param {AbortSignal} signal
   */
  async add({ texts, sets }, signal) {
    const added = Date.now();
    // It is named for the first file, or for the folder or archive that holds that.
    const [name] = Object.keys({ ...texts, ...sets })[0].split("/");
    const stored = { key: `${added} ${name}`, name, added, texts, sets };
    const fresh = await this.#make(stored);
    await Promise.all([fresh.linked(), this.handles()]);
    const earlier = this.own.find((other) => other.isJoinedBy(fresh));
    const schema = earlier?.joinedWith(fresh) ?? fresh;
    if (earlier) fresh.release();
    await schema.linked();
    if (signal.aborted) schema.release();
    signal.throwIfAborted();
    earlier?.release();
    this.own = [schema, ...this.own.filter((other) => other !== earlier)];
    await storeSchema(schema.stored).catch((cause) => {
      const message = `This browser would not store ${name}, so it lasts only as long as this page.`;
      this.#listeners.onTrouble(new Error(message, { cause }));
    });
    return schema;
  }

  /** @param {OwnSchema} schema */
  async remove(schema) {
    schema.release();
    this.own = this.own.filter((other) => other !== schema);
    this.#listeners.onChange();
    await forgetSchema(schema.stored.key);
  }

  /** The worker is gone. Each is linked again when it is next needed. */
  release() {
    for (const schema of this.own) schema.release();
  }

  /** @param {StoredSchema} stored Visitors who have none are spared the module. */
  async #make(stored) {
    const module = await import("./own-schema.js");
    return new module.OwnSchema(stored, this.#runtime);
  }
}
