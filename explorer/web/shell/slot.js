/** One document's place in the explorer, which lasts while it is reread, edited or recovered. */

import { consent } from "../consent.js";
import { isAbort } from "../context.js";
import { FEW_FILES } from "../runtime/withheld.js";
import { addressed } from "./address.js";
import { withinFolder } from "./intake.js";
import { NO_SCHEMA } from "./readings.js";
import { either } from "./scope.js";
import { CHANGES, Workspace } from "./workspace.js";

/** @import { CallOptions, Progress } from "../context.js" */
/** @import { DocumentView } from "../payloads/document.js" */
/** @import { Place } from "../payloads/remote.js" */
/** @import { Choices, Origin, Position } from "./address.js" */
/** @import { App } from "./app.js" */
/** @import { NamedFile } from "./intake.js" */
/** @import { Scene } from "./screen.js" */

/**
 * Something to open, kept so that it can be opened again.
 * @typedef {object} Request
 * @property {NamedFile[]} files None until those of a sample or a link have been had.
 * @property {Origin} origin
 * @property {import("./served.js").Served} [served] What else `wirebook open` has said of the files.
 * @property {string} [text] What the one file holds, if it is not on disk.
 * @property {string[]} [page] The definitions on the page where the files were dropped.
 * @property {Position} [position]
 * @property {string} [schema] The key of the visitor's schema that it was last read with.
 * @property {boolean} [isOptional] It came along with a schema, and is closed if it is no protobuf.
 */

const UNRECOGNISED = "unknown";
const PAUSE_MS = 20;

export class Slot {
  /** @type {Scene | null} Null while the worker does not have it: it opens when it is next shown. */
  scene = null;
  /** Until its first view is drawn, nothing should touch its many files: see withheld.js. */
  isWithholding = false;
  #life = new AbortController();
  #isUnsaved = false;
  #cancel = () => this.app.close(this);

  /**
   * @param {App} app
   * @param {Request} request
   */
  constructor(app, request) {
    this.app = app;
    this.request = request;
  }

  /** The one folder that holds all that was handed over, with its slash, or nothing. */
  get folder() {
    return withinFolder(this.request.files).folder;
  }

  get name() {
    const { files, origin, served } = this.request;
    if (served) return served.title;
    const main = this.scene?.workspace?.document.main;
    const file = files.find(({ name }) => name === main) ?? files[0];
    return this.folder || (file?.name ?? origin.sample ?? origin.url ?? origin.name ?? "Example");
  }

  /** @returns {Choices} */
  get choices() {
    return this.request.origin;
  }

  /** While it is set, the user is asked before the document is closed or reread, or the tab left. */
  get isUnsaved() {
    return this.#isUnsaved;
  }

  set isUnsaved(value) {
    this.#isUnsaved = value;
    this.app.changed(this);
  }

  /** Open the files afresh. A failure becomes the scene. */
  async open() {
    const started = this.app.start();
    this.release();
    const { signal } = this.#life;
    const { files, position, origin } = this.request;
    this.isWithholding = files.length > FEW_FILES && !position?.file && !addressed(origin);
    this.#show({
      state: this.app.isRunning ? "opening" : "loading",
      awaited: true,
      cancel: this.#cancel,
    });
    try {
      await this.app.busy.track(this.#load(started, signal));
    } catch (error) {
      if (!isAbort(error) && !signal.aborted) this.fail(error);
    }
  }

  /** @param {Choices} changes To how the files are read. Undefined leaves one to be recognised. */
  reread(changes) {
    return this.reopen({ origin: { ...this.request.origin, ...changes }, position: undefined });
  }

  /** @param {string} item One of those that the folder holds, or any of its files. */
  openItem(item) {
    return this.reread({ item, as: undefined, layers: undefined });
  }

  /** @param {Partial<Request>} changes */
  async reopen(changes) {
    await this.confirmLoss();
    this.request = { ...this.request, ...changes };
    await this.open();
  }

  /**
   * Show another document in this one's stead, at the same tab, and free this one.
   * @param {DocumentView} opened From an action's reply that has just arrived.
   * @param {Place | null} [place] What to select, if not the same bytes as before.
   * @returns {Promise<void>} Resolves when it is drawn.
   */
  async replace(opened, place) {
    const { tab = null, file = null, place: before = null } = this.request.position ?? {};
    this.release();
    const workspace = this.#adopt(opened);
    this.#show({ state: "ready", workspace });
    const drawn = workspace.begin({ tab, file, place: place === undefined ? before : place });
    this.app.busy.track(drawn.then(() => workspace.analyse()));
    await drawn;
  }

  /**
   * Read it with a schema that has just been added, if that one fits it best.
   * @param {string} key
   * @param {AbortSignal} cancelled
   * @returns {Promise<boolean>} Whether it does.
   */
  async tryWith(key, cancelled) {
    if (this.#isUnsaved || !this.request.files.length) return false;
    const signal = either(cancelled, this.#life.signal);
    const { request } = this;
    const current = this.scene?.workspace?.document.ownSchema;
    // The version of its schema that it has now may just have been replaced, and competes too.
    const schemas = await this.app.schemas.handles(request.schema);
    if (current) schemas.push(current.handle);
    const as = request.origin.as === NO_SCHEMA ? undefined : request.origin.as;
    const opened = await this.#read({ ...request.origin, as }, schemas, { signal }).catch(
      () => null,
    );
    if (opened?.ownSchema?.key !== key) return false;
    request.origin = { ...request.origin, as };
    this.replace(opened);
    return true;
  }

  /** @param {Position} position Where the user now is in the document. */
  moved(position) {
    this.request.position = position;
    this.app.remember();
  }

  /**
   * These files with more, if those are what the document lacks; otherwise null.
   * @param {NamedFile[]} more
   * @returns {Promise<Partial<Request> | null>}
   */
  async completedBy(more) {
    const workspace = this.scene?.workspace;
    const { folder, files } = withinFolder(this.request.files);
    const isUnpacked = !files.some(({ name }) => name === workspace?.document.main);
    if (!workspace || isUnpacked) return null;
    const places = await workspace.placesFor(more.map(({ name }) => name)).catch(() => null);
    if (!places) return null;
    const added = more.map(({ blob }, index) => ({ name: folder + places[index], blob }));
    const [{ path, main }, { as, layers, url, open }] = [workspace.document, this.request.origin];
    const origin = { url, open, as, layers, item: path ?? main };
    return { files: [...this.request.files, ...added], origin };
  }

  /** Rejects with an AbortError if there are unsaved edits, and the user wants to keep them. */
  async confirmLoss() {
    if (!this.#isUnsaved) return;
    const title = `${this.name} has unsaved edits`;
    const messages = ["They will be lost unless you save them first."];
    await consent({ title, messages, agree: "Discard the edits" }, this.#life.signal);
  }

  /** Stop all work on the document, and free it in the page and the worker. */
  release() {
    this.#life.abort();
    this.#life = new AbortController();
    this.scene = null;
    this.#isUnsaved = false;
    this.isWithholding = false;
  }

  /** @param {unknown} error */
  fail(error) {
    this.release();
    this.#show({ state: "failed", error });
  }

  /**
   * @param {Promise<void>} started
   * @param {AbortSignal} signal
   */
  async #load(started, signal) {
    const { app, request } = this;
    const onProgress = (/** @type {Progress} */ progress) =>
      this.#show({ state: "opening", awaited: true, progress, cancel: this.#cancel });
    const [given] = await Promise.all([app.filesOf(request, { signal, onProgress }), started]);
    signal.throwIfAborted();
    if (!given.files.length) throw new Error("There are no files in that.");
    Object.assign(request, given);
    app.remember();

    onProgress({ label: "Opening", done: 0, total: null });
    const schemas = await app.schemas.handles(request.schema);
    const way = this.isWithholding ? "openSparingly" : "open";
    const opened = await this.#read(request.origin, schemas, { signal, onProgress }, way);
    if (request.isOptional && opened.format === UNRECOGNISED) {
      this.release();
      return app.close(this);
    }
    request.isOptional = false;
    const workspace = this.#adopt(opened);
    this.#show({ state: "opening", workspace });
    const tab = request.position?.tab;
    await workspace.begin(request.position);
    if (!tab || tab === CHANGES) await workspace.comparing.compareIfPair();
    signal.throwIfAborted();
    this.#show({ state: "ready", workspace });
    if (this.isWithholding) await this.#supply(workspace, signal);
    await workspace.analyse();
    await app.preload();
  }

  /**
   * @param {Workspace} workspace
   * @param {AbortSignal} signal
   */
  async #supply(workspace, signal) {
    // After the next frame is painted. A hidden page has no frames.
    await new Promise((resolve) => {
      requestAnimationFrame(() => setTimeout(resolve, PAUSE_MS));
      setTimeout(resolve, 10 * PAUSE_MS);
    });
    signal.throwIfAborted();
    this.isWithholding = false;
    this.app.runtime.supply();
    this.app.remember();
    await workspace.listFiles();
  }

  /**
   * @param {Choices} choices
   * @param {number[]} schemas
   * @param {CallOptions} options
   * @param {"open" | "openSparingly"} [way]
   */
  #read({ as, item, layers }, schemas, options, way = "open") {
    const { files, page, served } = this.request;
    // A file that comes with its companions is the one that was asked for.
    const how = { ...served?.found, as, item: item ?? served?.main, layers, page, schemas };
    return this.app.runtime[way](withinFolder(files).files, how, options);
  }

  /** @param {DocumentView} opened */
  #adopt(opened) {
    const { signal } = this.#life;
    this.app.runtime.closeOnAbort(opened, signal);
    this.#isUnsaved = opened.isUnsaved;
    this.request.schema = opened.ownSchema?.key;
    return new Workspace(opened, this, signal);
  }

  /** @param {Scene} scene */
  #show(scene) {
    this.scene = scene;
    this.app.changed(this);
  }
}
