/** One schema that the visitor brought: its files, and what the worker has linked from them. */

/** @import { SchemaContents, SchemaFiles, SchemaView } from "../payloads/schema.js" */
/** @import { Runtime } from "../runtime/bridge.js" */
/** @import { StoredSchema } from "./store.js" */

export class OwnSchema {
  /** @type {SchemaContents | null} Known once it has been linked. */
  contents = null;
  /** @type {Promise<SchemaView> | null} */
  #linking = null;
  #life = new AbortController();
  #runtime;

  /**
   * @param {StoredSchema} stored
   * @param {Runtime} runtime
   */
  constructor(stored, runtime) {
    this.stored = stored;
    this.#runtime = runtime;
  }

  get fileNames() {
    return Object.keys({ ...this.stored.texts, ...this.stored.sets });
  }

  /** It is linked once in each worker. A failure is tried again the next time. */
  linked() {
    const { signal } = this.#life;
    this.#linking ??= this.#link(signal).catch((error) => {
      if (!signal.aborted) this.release();
      throw error;
    });
    return this.#linking;
  }

  /** Documents that are read with it keep their own hold on it. */
  release() {
    this.#life.abort();
    this.#life = new AbortController();
    this.#linking = null;
  }

  /**
   * Whether a newer one belongs with it: as an import of either, or as a new version of its files.
   * Two files of one name that have no message in common are different schemas.
   * @param {OwnSchema} newer
   */
  isJoinedBy(newer) {
    if (this.#lacksAFileOf(newer) || newer.#lacksAFileOf(this)) return true;
    const sharesAFile = this.fileNames.some((name) => newer.fileNames.some(isSameFile(name)));
    const isSame = (/** @type {string} */ name) => newer.contents?.messages.includes(name);
    const hasErrors = this.contents?.problems.some(({ is_error }) => is_error);
    return sharesAFile && Boolean(hasErrors || this.contents?.messages.some(isSame));
  }

  /**
   * Its files with a newer one's, which take the places of those of the same names.
   * @param {OwnSchema} newer
   */
  joinedWith(newer) {
    /** @type {<T>(old: Record<string, T>, fresh: Record<string, T>) => Record<string, T>} */
    const join = (old, fresh) => {
      const all = { ...old };
      for (const [name, content] of Object.entries(fresh)) {
        const earlier = Object.keys(old).filter(isSameFile(name));
        const isClear =
          earlier.length === 1 && Object.keys(fresh).filter(isSameFile(earlier[0])).length === 1;
        all[isClear ? earlier[0] : name] = content;
      }
      return all;
    };
    const { texts, sets, added } = newer.stored;
    const files = { texts: join(this.stored.texts, texts), sets: join(this.stored.sets, sets) };
    return new OwnSchema({ ...this.stored, ...files, added }, this.#runtime);
  }

  /** @param {OwnSchema} other */
  #lacksAFileOf(other) {
    const isMissing = (/** @type {string} */ name) => this.contents?.missing.some(isSameFile(name));
    return [...other.fileNames, ...(other.contents?.files ?? [])].some(isMissing);
  }

  /** @param {AbortSignal} signal */
  async #link(signal) {
    const { key, texts, sets } = this.stored;
    const view = await this.#runtime.link(key, await parse(texts), sets, { signal });
    this.#runtime.keep(view, signal);
    this.contents = await this.#runtime.call(view.handle, "contents", {}, { signal });
    return view;
  }
}

/** @param {SchemaFiles["texts"]} texts */
async function parse(texts) {
  const files = Object.entries(texts).map(([name, text]) => ({ name, text }));
  if (!files.length) return [];
  try {
    return await (await import("./parse.js")).parseProtos(files);
  } catch (cause) {
    const message = "Could not load the .proto parser. Check the connection, then reload the page.";
    throw new Error(message, { cause });
  }
}

/**
 * A test for another path to the same file: one of the two is the other with folders before it.
 * @param {string} one
 */
function isSameFile(one) {
  return (/** @type {string} */ other) =>
    `/${one}`.endsWith(`/${other}`) || `/${other}`.endsWith(`/${one}`);
}
