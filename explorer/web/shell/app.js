/** The explorer's life: starting up, the documents that are open, failing and recovering. */

import { isAbort } from "../context.js";
import { Schemas } from "../schemas/schemas.js";
import { preloadViews } from "../views/registry.js";
import { sizeText } from "../wording.js";
import { addressed, readAddress, writeAddress } from "./address.js";
import { Arrival, tellOf } from "./arrival.js";
import { acceptDrops, acceptPastes } from "./drops.js";
import { entriesOf, fromEntries, fromLink, fromSample, fromText, isSameInput } from "./intake.js";
import { pack, unpack } from "./keeping.js";
import { Notices } from "./notices.js";
import { Overlay } from "./overlay.js";
import { Screen } from "./screen.js";
import { Slot } from "./slot.js";

/** @import { Settings } from "../main.js" */
/** @import { Runtime } from "../runtime/bridge.js" */
/** @import { Way } from "../runtime/protocol.js" */
/** @import { Origin } from "./address.js" */
/** @import { NamedFile } from "./intake.js" */
/** @import { Kept } from "./keeping.js" */
/** @import { Scene } from "./screen.js" */
/** @import { Waiting } from "./served.js" */
/** @import { Request } from "./slot.js" */

export class App {
  notices = new Notices();
  /** What was last pasted, kept so that a mistake in it can be mended. */
  pasted = "";
  /** @type {Slot[]} The open documents, in the order of their buttons. */
  slots = [];
  /** @type {Slot | null} Null for the welcome screen. */
  shown = null;
  /** @type {Slot | null} The last that was in sight, which a schema that comes later is tried on. */
  #lastShown = null;
  /** @type {Arrival | null} */
  #arrival = null;
  #screen = new Screen(this);
  busy = this.#screen.busy;
  #overlay;
  /** @type {Scene} How the worker is, which the welcome screen tells. */
  #worker = { state: "loading" };
  /** The worker has died once since the user last opened anything. */
  #recovered = false;

  /**
   * @param {Settings} settings
   * @param {Runtime} runtime
   */
  constructor(settings, runtime) {
    const { host, overlay } = settings;
    const { element } = this.#screen;
    this.settings = settings;
    this.runtime = runtime;
    this.schemas = new Schemas(runtime, {
      onChange: () => this.#draw(),
      onTrouble: (error) => this.notices.report(error),
    });
    this.#overlay = overlay
      ? new Overlay(
          host,
          element,
          () => this.hide(),
          () => this.remember(),
        )
      : null;
    host.append(element);
    const open = (/** @type {DataTransfer} */ transfer) => this.openDrop(transfer);
    acceptDrops(element, overlay ? host : document.documentElement, open);
    acceptPastes(element, open);
    addEventListener("beforeunload", (event) => {
      if (this.#unsaved.length) event.preventDefault();
    });
    this.#welcome();
    if (overlay) return;
    addEventListener("hashchange", () => this.#followAddress());
    this.#followAddress();
  }

  get isRunning() {
    return this.#worker.state === "idle";
  }

  get #unsaved() {
    return this.slots.filter((slot) => slot.isUnsaved);
  }

  show() {
    this.#overlay?.show();
  }

  hide() {
    this.#overlay?.hide(this.slots.length > 0);
  }

  /** @param {"file" | "folder" | "schemas"} what */
  choose(what) {
    document.getElementById(`open-${what}`)?.click();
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
  async openEntries(entries, page) {
    this.show();
    await this.openFiles(await this.busy.track(fromEntries(entries)), "drop", page);
  }

  /**
   * Files that the document in sight lacks complete it. Any others are schemas or a new document.
   * @param {NamedFile[]} files
   * @param {Way} way
   * @param {string[]} [page]
   */
  async openFiles(files, way, page) {
    const { shown } = this;
    const completed =
      shown && way !== "schemas" && (await this.busy.track(shown.completedBy(files)));
    if (completed) await shown.reopen(completed);
    else await this.busy.track(this.#receive({ files, origin: {}, page }, way));
  }

  /** @param {string} text The parser works out whether it is hex, base64, text format or a schema. */
  openText(text) {
    this.pasted = text;
    const request = { files: fromText("Pasted text", text), text, origin: {} };
    return this.busy.track(this.#receive(request, "paste"));
  }

  /** @param {string} id */
  openSample(id) {
    this.show();
    this.#open({ files: [], origin: { sample: id } });
  }

  /** @param {string} type The full name of a message, of which an empty one becomes a new document. */
  openEmpty(type) {
    const files = fromText(`${type.split(".").at(-1)}.binpb`, "");
    this.#open({ files, text: "", origin: { as: type, layers: "none" } });
  }

  /** @param {Kept} kept What was open before Back or a reload. */
  reopen(kept) {
    const { shown, coversPage, pasted } = kept.note;
    // The address may have opened one of them already.
    const slots = unpack(kept).map((request) => this.#slotOf(request) ?? new Slot(this, request));
    this.slots = [...new Set([...slots, ...this.slots])];
    this.pasted ||= pasted;
    if (this.shown) return this.#draw();
    this.switchTo(slots[shown] ?? null);
    if (coversPage) this.#overlay?.cover();
    else this.hide();
  }

  /** @param {Slot | null} slot Null shows the welcome screen, and leaves every document open. */
  switchTo(slot) {
    this.shown = slot;
    this.#lastShown = slot ?? this.#lastShown;
    if (slot && !slot.scene) slot.open();
    else this.#draw();
    this.remember();
  }

  /** @param {Slot} slot */
  async close(slot) {
    if (slot.isUnsaved) await slot.confirmLoss();
    const wasOpening = slot.scene?.state === "opening";
    const index = this.slots.indexOf(slot);
    slot.release();
    this.slots.splice(index, 1);
    if (slot === this.#lastShown) this.#lastShown = null;
    // Whatever the user gave up on may be holding the worker.
    if (wasOpening && !this.#unsaved.length) this.#restart();
    const neighbour = this.slots[index] ?? this.slots.at(-1) ?? null;
    this.switchTo(slot === this.shown ? neighbour : this.shown);
    if (!this.shown) this.#welcome();
  }

  retry() {
    return this.shown ? this.shown.open() : this.#welcome();
  }

  /** Resolves when the worker is ready for something new. One that has failed is replaced. */
  async start() {
    if (this.#worker.state === "failed") this.#restart();
    this.#recovered = false;
    this.notices.report(null);
    try {
      await this.runtime.ready;
      this.#worker = { state: "idle" };
    } catch (error) {
      if (!isAbort(error)) this.#worker = { state: "failed", error };
      throw error;
    } finally {
      this.#draw();
    }
  }

  /** Fetch what is likely to be needed, once nothing more urgent is left. */
  async preload() {
    // Not sooner: starting Python keeps two cores busy, and every module fetched then slows it.
    await preloadViews();
    // Last, since nothing else can run meanwhile. If it fails, whatever needs NumPy tries again.
    await this.runtime.preload({ offline: this.settings.offline }).catch(() => {});
    await this.schemas.handles();
  }

  /**
   * A request's own files, or else those that its address names. A server is asked each time.
   * @param {Request} request
   * @param {Waiting} waiting
   * @returns {Promise<Pick<Request, "files" | "served">>}
   */
  async filesOf({ files, origin }, waiting) {
    if (origin.url !== undefined || origin.open !== undefined) {
      const { fromServer } = await import("./served.js");
      const found = await fromServer(origin, this.settings, waiting);
      const dropped = files.filter(({ blob }) => blob instanceof File);
      return { ...found, files: [...found.files, ...dropped] };
    }
    if (files.length || !addressed(origin)) return { files };
    if (origin.hex !== undefined) return { files: fromLink(origin) };
    return {
      files: await fromSample(this.settings.samples.find(({ id }) => id === origin.sample)),
    };
  }

  /**
   * The document that an address names. If it is not open, it gets the first button, out of sight.
   * @param {Origin} origin
   */
  slotAt(origin) {
    const request = { files: [], origin };
    const slot = this.#slotOf(request) ?? new Slot(this, request);
    if (!this.slots.includes(slot)) this.slots.unshift(slot);
    return slot;
  }

  /** @param {Slot} slot Its scene, or its button, needs drawing again. */
  changed(slot) {
    if (this.slots.includes(slot)) this.#draw();
  }

  /** Note what is open, and where the user is, in the address and for after Back or a reload. */
  remember() {
    const { slots, shown, pasted } = this;
    if (!this.settings.overlay) writeAddress(shown?.request.origin ?? {}, shown?.request.position);
    if (slots.some((slot) => slot.isWithholding)) return;
    const coversPage = this.#overlay?.shown ?? false;
    const requests = slots.map(({ request }) => request);
    const visit = { shown: shown ? slots.indexOf(shown) : -1, coversPage, pasted };
    this.settings.keep(pack(requests, visit));
  }

  /** @param {import("../context.js").Progress} stage Of starting the runtime, with its bytes. */
  staged({ label, done, total }) {
    const bytes = total && done < total ? `: ${sizeText(done)} of ${sizeText(total)}` : "";
    // A bar without a total is animated, which takes a core from Python where there is no GPU.
    this.#screen.showStage({ label: label + bytes, done, total: total ?? 1 });
  }

  /**
   * The document in sight is opened again in a new worker, unless it seems to be what kills them.
   * The others are when they are next shown.
   * @param {Error} error
   */
  crashed(error) {
    const { shown } = this;
    const losses = this.#unsaved.map(({ name }) => `Unsaved edits to ${name} were lost.`);
    const told = (/** @type {string[]} */ ...more) => ({
      ...error,
      cause: error,
      message: [error.message, ...more, ...losses].join(" "),
    });
    if (this.#recovered) {
      for (const slot of this.slots) slot.release();
      this.#worker = { state: "failed", error: told() };
      return shown ? shown.fail(told()) : this.#draw();
    }
    this.#restart();
    this.retry();
    this.#recovered = true;
    this.notices.report(
      told(shown ? "It was restarted, and the file opened again." : "It was restarted."),
    );
  }

  /**
   * @param {Request} request
   * @param {Way} way
   */
  async #receive(request, way) {
    const arrival = new Arrival(this, () => this.#draw());
    const reader = this.#lastShown;
    this.#arrival = arrival;
    this.#draw();
    try {
      const { data, schema, isRead } = await arrival.sort(request, way, reader);
      if (isRead) this.switchTo(reader);
      if (data) this.#open(data);
      if (!schema) return;
      this.#screen.schemaPanel.closeTable();
      const why = reader?.isUnsaved
        ? "has unsaved edits, and is read as before"
        : "fits none of them better";
      tellOf(
        this,
        schema,
        reader && !isRead && !data && schema.contents?.messages.length
          ? `${reader.name} ${why}.`
          : "",
      );
    } catch (error) {
      if (!isAbort(error)) this.notices.report(error);
    } finally {
      if (this.#arrival === arrival) this.#arrival = null;
      this.#draw();
    }
  }

  /** @param {Request} request */
  #open(request) {
    // After a reload the address still says where the user was, should the same file come again.
    if (!this.slots.length && !this.settings.overlay) request.position ??= readAddress().position;
    const failed = this.shown?.scene?.state === "failed" ? this.shown : null;
    const slot = this.#slotOf(request) ?? failed ?? new Slot(this, request);
    if (!this.slots.includes(slot)) this.slots.push(slot);
    slot.release();
    slot.request = request;
    this.switchTo(slot);
  }

  /** @param {Request} request What is open already gets no second slot, unless it has been edited. */
  #slotOf(request) {
    return this.slots.find((slot) => !slot.isUnsaved && isSameInput(slot.request, request));
  }

  #followAddress() {
    const { origin, position } = readAddress();
    if (addressed(origin)) this.#open({ files: [], origin, position });
    else this.shown?.scene?.workspace?.restore(position);
  }

  /** Get the worker ready while the user chooses. `start` has drawn any failure. */
  #welcome() {
    const idle = () => (this.shown ? undefined : this.preload());
    this.busy.track(this.start().then(idle, () => {}));
    this.#draw();
  }

  #restart() {
    for (const slot of this.slots) slot.release();
    this.schemas.release();
    this.#screen.schemaPanel.closeTable();
    this.#worker = { state: "loading" };
    this.runtime.restart();
  }

  #draw() {
    this.#screen.show(this.#arrival?.scene ?? this.shown?.scene ?? this.#worker);
  }
}
