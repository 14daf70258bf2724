/** The explorer's life: starting up, opening one file after another, failing and recovering. */

import { isAbort } from "../context.js";
import { Latest } from "../dom.js";
import { STAGES } from "../runtime/stages.js";
import { preloadViews } from "../views/registry.js";
import { readAddress, writeAddress } from "./address.js";
import { acceptDrops, acceptPastes } from "./drops.js";
import { entriesOf, fromEntries, fromLink, fromSample, fromText, withinFolder } from "./intake.js";
import { pack, unpack } from "./keeping.js";
import { Notices } from "./notices.js";
import { Overlay } from "./overlay.js";
import { Screen } from "./screen.js";
import { Workspace } from "./workspace.js";

/** @import { Settings } from "../main.js" */
/** @import { Runtime } from "../runtime/bridge.js" */
/** @import { Choices, Origin, Position } from "./address.js" */
/** @import { NamedFile } from "./intake.js" */
/** @import { Kept } from "./keeping.js" */

/**
 * Something to open, kept so that it can be opened again.
 * @typedef {object} Request
 * @property {() => NamedFile[] | Promise<NamedFile[]>} files
 * @property {Origin} origin
 * @property {string[]} [page] The definitions on the page where they were dropped.
 * @property {Position} [position]
 */

export class App {
  notices = new Notices();
  /** The one folder that holds all that was handed over, with its slash, or nothing. */
  folder = "";
  /** What was last pasted, kept so that a mistake in it can be mended. */
  pasted = "";
  #screen = new Screen(this);
  busy = this.#screen.busy;
  #overlay;
  /** @type {NamedFile[]} Those that are open, named from that folder. */
  #files = [];
  #running = false;
  /** The worker has died once since the user last opened or closed anything. */
  #recovered = false;
  /** @type {Request | null} */
  #request = null;
  #lives = new Latest();

  /**
   * @param {Settings} settings
   * @param {Runtime} runtime
   */
  constructor(settings, runtime) {
    const { host, overlay } = settings;
    const { element } = this.#screen;
    this.settings = settings;
    this.runtime = runtime;
    this.#overlay = overlay
      ? new Overlay(
          host,
          element,
          () => this.hide(),
          () => this.#keep(),
        )
      : null;
    host.append(element);
    const open = (/** @type {DataTransfer} */ transfer) => this.openDrop(transfer);
    acceptDrops(element, overlay ? host : document.documentElement, open);
    acceptPastes(element, open);
    this.#run(null);
    if (overlay) return;
    addEventListener("hashchange", () => this.#followAddress());
    this.#followAddress();
  }

  show() {
    this.#overlay?.show();
  }

  hide() {
    this.#overlay?.hide(this.#request !== null);
  }

  /** @param {DataTransfer} transfer Only readable during its event. */
  openDrop(transfer) {
    const text = transfer.getData("text/plain");
    return text && !transfer.files.length
      ? this.openText(text)
      : this.openEntries(entriesOf(transfer));
  }

  /**
   * @param {(FileSystemEntry | File | null)[]} entries
   * @param {string[]} [page]
   */
  openEntries(entries, page) {
    return this.#completeOrOpen(() => fromEntries(entries), page);
  }

  /** @param {NamedFile[]} files */
  openFiles(files) {
    return this.#completeOrOpen(() => files);
  }

  /** @param {string} text */
  openText(text) {
    this.pasted = text;
    return this.#open(() => fromText(text));
  }

  /** @param {string} id */
  openSample(id) {
    return this.#open(() => this.#sample(id), { sample: id });
  }

  /** @param {Kept} kept What was open before Back or a reload. */
  reopen(kept) {
    if (this.#request) return;
    const { origin, page, position, coversPage, pasted } = kept.note;
    this.pasted = pasted;
    this.#run({ files: () => unpack(kept), origin, page, position });
    if (coversPage) this.#overlay?.cover();
    else this.hide();
  }

  /** @param {Choices} changes To how the open files are read. Undefined leaves one to be recognised. */
  reread(changes) {
    if (!this.#request) return;
    const { files, page, origin } = this.#request;
    this.#run({ files, page, origin: { ...origin, ...changes } });
  }

  /** @param {string} item One of those that the open folder holds, or any of its files. */
  openItem(item) {
    this.reread({ item, as: undefined, layers: undefined });
  }

  retry() {
    this.#run(this.#request);
  }

  /** @returns {Choices} */
  get choices() {
    return this.#request?.origin ?? {};
  }

  /** @param {"file" | "folder"} what */
  choose(what) {
    document.getElementById(`open-${what}`)?.click();
  }

  close() {
    // Whatever the user gave up on may be holding the worker.
    if (this.#screen.scene.state === "opening") this.#restart();
    this.#run(null);
    this.moved();
  }

  /** @param {Position} [position] Where the user now is in the open file. */
  moved(position) {
    if (this.#request) this.#request.position = position;
    if (!this.settings.overlay) writeAddress(this.#request?.origin ?? {}, position);
    this.#keep();
  }

  /** @param {string} name A step of starting the runtime. */
  staged(name) {
    // A bar without a total is animated, which takes a core from Python where there is no GPU.
    const names = Object.values(STAGES);
    const done = names.indexOf(name) + 1;
    this.#screen.showProgress({ label: name, done, total: names.length + 1 });
  }

  /**
   * The file is opened again in a new worker, unless it seems to be what kills them.
   * @param {Error} error
   */
  crashed(error) {
    const request = this.#request;
    if (this.#recovered) {
      this.#running = false;
      this.#fail(error);
      return;
    }
    this.#restart();
    this.#run(request);
    this.#recovered = true;
    const outcome = request ? "It was restarted, and the file opened again." : "It was restarted.";
    this.notices.report({ ...error, cause: error, message: `${error.message} ${outcome}` });
  }

  /**
   * @param {Request["files"]} files
   * @param {string[]} [page]
   */
  async #completeOrOpen(files, page) {
    const [request, workspace] = [this.#request, this.#screen.scene.workspace];
    const isUnpacked = !this.#files.some(({ name }) => name === workspace?.document.main);
    if (!request || !workspace || isUnpacked) return this.#open(files, {}, page);
    const completed = await this.busy.track(this.#completed(workspace, files).catch(() => null));
    if (!completed) return this.#open(files, {}, page);
    this.show();
    const [{ path, main }, { as, layers }] = [workspace.document, this.choices];
    const origin = { as, layers, item: path ?? main };
    return this.#run({ ...request, files: () => completed, origin });
  }

  /**
   * The open files and more, if those are what the open document lacks.
   * @param {Workspace} workspace
   * @param {Request["files"]} files
   */
  async #completed(workspace, files) {
    const more = await files();
    const places = await workspace.placesFor(more.map(({ name }) => name));
    if (!places) return null;
    const all = [...this.#files, ...more.map(({ blob }, index) => ({ name: places[index], blob }))];
    return all.map(({ name, blob }) => ({ name: this.folder + name, blob }));
  }

  /**
   * @param {Request["files"]} files
   * @param {Origin} [origin]
   * @param {string[]} [page]
   */
  #open(files, origin = {}, page = []) {
    this.show();
    // After a reload the address still says where the user was, should the same file come again.
    const resumes = !this.#request && !this.settings.overlay;
    return this.#run({
      files,
      origin,
      page,
      position: resumes ? readAddress().position : undefined,
    });
  }

  #keep() {
    if (!this.#request) return this.settings.keep(null);
    const { origin, page, position } = this.#request;
    const files = this.#files.map(({ name, blob }) => ({ name: this.folder + name, blob }));
    const coversPage = this.#overlay?.shown ?? false;
    this.settings.keep(pack(files, { origin, page, position, coversPage, pasted: this.pasted }));
  }

  /** @param {string} id */
  #sample(id) {
    return fromSample(this.settings.samples.find((sample) => sample.id === id));
  }

  #followAddress() {
    const { origin, position } = readAddress();
    const { sample, hex } = origin;
    if (sample !== undefined) this.#run({ files: () => this.#sample(sample), origin, position });
    else if (hex !== undefined) this.#run({ files: () => fromLink(origin), origin, position });
    else this.#screen.scene.workspace?.restore(position);
  }

  #restart() {
    this.#running = false;
    this.runtime.restart();
  }

  /** @param {Request | null} request Null leaves the explorer empty. */
  async #run(request) {
    const signal = this.#lives.next();
    if (this.#screen.scene.state === "failed" && !this.#running) this.#restart();
    this.#request = request;
    this.#recovered = false;
    const started = request ? "opening" : "idle";
    this.#screen.show({ state: this.#running ? started : "loading", awaited: request !== null });
    this.notices.report(null);
    try {
      await this.busy.track(this.#load(request, signal));
    } catch (error) {
      if (!isAbort(error) && !signal.aborted) this.#fail(error);
    }
  }

  /**
   * @param {Request | null} request
   * @param {AbortSignal} signal
   */
  async #load(request, signal) {
    const started = this.runtime.ready.then(() => {
      this.#running = true;
    });
    const [given = []] = await Promise.all([request?.files(), started]);
    signal.throwIfAborted();
    const { folder, files } = withinFolder(given);
    this.folder = folder;
    this.#files = files;
    if (request) await this.#show(request, files, signal);
    else this.#screen.show({ state: "idle" });
    // Not sooner: starting Python keeps two cores busy, and every module fetched then slows it.
    await preloadViews();
    // Last, since nothing else can run meanwhile. If it fails, whatever needs NumPy tries again.
    await this.runtime.preload().catch(() => {});
  }

  /**
   * @param {Request} request
   * @param {NamedFile[]} files
   * @param {AbortSignal} signal
   */
  async #show({ origin, page, position }, files, signal) {
    if (!files.length) throw new Error("There are no files in that.");
    this.#keep();
    const screen = this.#screen;
    screen.showProgress({ label: "Opening", done: 0, total: null });
    screen.show({ state: "opening", awaited: true });
    const { as, item, layers } = origin;
    const options = { signal, onProgress: screen.showProgress.bind(screen) };
    const workspace = new Workspace(
      await this.runtime.open(files, { as, item, layers, page }, options),
      this,
      signal,
    );
    screen.show({ state: "opening", workspace });
    await workspace.begin(position);
    signal.throwIfAborted();
    screen.show({ state: "ready", workspace });
    await workspace.analyse();
  }

  /** @param {unknown} error */
  #fail(error) {
    this.#lives.abort();
    this.#screen.show({ state: "failed", error });
  }
}
