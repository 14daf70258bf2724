/** One open file: its header, problems, tabs and sidebar, and the selection they share. */

import { MessagePanel } from "../bytes/message.js";
import { BytesPanel } from "../bytes/panel.js";
import { sizePanel } from "../bytes/size.js";
import { samePlace } from "../context.js";
import { box, Latest } from "../dom.js";
import { Edits } from "../editing/edits.js";
import { html, render } from "../vendor/lit-html.js";
import { Activity } from "./activity.js";
import { Analysis } from "./analysis.js";
import { Comparing } from "./comparing.js";
import { doubts } from "./doubts.js";
import { header } from "./header.js";
import { referenceLink } from "./inspector.js";
import { ProblemList } from "./problems.js";
import { ReadingsDialog } from "./readings.js";
import { createContext } from "./scope.js";
import { Sidebar } from "./sidebar.js";
import { Tabs } from "./tabs.js";

/** @import { DocumentView, SchemaView, Selection, TreeView } from "../payloads/document.js" */
/** @import { Args, Place } from "../payloads/remote.js" */
/** @import { LaterView } from "../payloads/views.js" */
/** @import { Position } from "./address.js" */
/** @import { Slot } from "./slot.js" */
/** @import { Services } from "./scope.js" */

/** The analysis lets the first view have the machine to itself, but for no longer than this. */
const HEAD_START_MS = 1500;
const BYTES = "bytes";
export const CHANGES = "changes";
const MESSAGE = "message";
const UNRECOGNISED = "unknown";

export class Workspace {
  element = box("shell-workspace x-fill");
  #header = box("shell-header");
  #slot;
  #services;
  #context;
  #tabs;
  #sidebar;
  #problems;
  #analysis;
  #facts;
  #readings;
  /** @type {BytesPanel | null} */
  #bytes = null;
  /** @type {MessagePanel | null} */
  #message = null;
  #edits;
  comparing;
  /** @type {LaterView[]} */
  #ownTabs = [];
  /** @type {Place | null} */
  #place = null;
  #inspections = new Latest();
  #offers = new Latest();
  /** @type {import("./following.js").Following | null} */
  #following = null;

  /**
   * @param {DocumentView} opened
   * @param {Slot} slot
   * @param {AbortSignal} signal Aborts when the file is closed.
   */
  constructor(opened, slot, signal) {
    this.document = opened;
    this.signal = signal;
    this.#slot = slot;
    this.#facts = opened.facts;
    this.#services = this.#createServices();
    const context = createContext(this.#services, signal);
    this.#context = context;
    context.keep(opened);
    const onChange = () => this.#drawHeader();
    const showBytes = (/** @type {Place} */ place) => this.showBytes(place);

    this.#edits = opened.edits && new Edits(opened.edits, slot, context);
    this.#tabs = new Tabs(() => this.#switched());
    this.comparing = new Comparing(opened, slot, context, () => this.#compared());
    this.#offerTabs(opened.tabs);
    this.#sidebar = new Sidebar(this.#services, context, () => ({
      ...this.#references,
      showBytes: this.#tabs.current === BYTES ? null : showBytes,
      readAs: (place, interpretation) => this.#choose(place, "read_as", { place, interpretation }),
      rename: (place, name) => this.#choose(place, "rename", { place, name }),
      edits: this.#edits,
    }));
    this.#readings = new ReadingsDialog(opened, slot, context);
    this.#problems = new ProblemList({ nameFiles: opened.path !== null, showBytes, onChange });
    this.#analysis = new Analysis(opened, context, {
      onChange,
      onStatus: ({ facts, problems }) => {
        this.#facts = facts;
        this.#problems.update(problems);
      },
      onTabs: (tabs) => this.#offerTabs(tabs),
      onCorrected: (corrected) => slot.replace(corrected),
      tellViews: (event, progress) => this.#tell(event, progress),
    });

    this.#problems.update(opened.problems);
    this.element.addEventListener("keydown", (event) => this.#pressed(event));
    watchTheme(() => this.#tell("theme"), signal);
    render(
      html`${this.#header}${doubts(opened, slot, () => this.#readings.open())}
        ${this.#problems.element}
        <div class="shell-views">${this.#tabs.list}${this.#edits?.element}</div>
        <div class="shell-body">${this.#tabs.panels}${this.#sidebar.splitter}${this.#sidebar.element}</div>
        ${this.#readings.element}`,
      this.element,
    );
  }

  /**
   * Draw the first view.
   * @param {Position} [position] Where the user last was, perhaps in some other file.
   */
  begin(position) {
    if (!position || !this.restore(position)) this.#tabs.show(this.#tabs.names[0]);
    return this.#context.drawn();
  }

  /** @param {Position} position */
  restore({ tab, file, place }) {
    const known = (/** @type {{ name: string }} */ { name }) => name === file;
    if (file !== null && !this.document.files.some(known)) return false;
    const { names } = this.#tabs;
    this.#tabs.show(tab && names.includes(tab) ? tab : names[0]);
    if (place) this.#select(place);
    return true;
  }

  /** For when the document has taken the place of one that had the focus. */
  focus() {
    const panel = { [MESSAGE]: this.#message, [BYTES]: this.#bytes }[this.#tabs.current];
    (panel ?? this.#tabs).focus();
  }

  /** @param {string[]} names Of dropped files. They get paths only if this document lacks them. */
  placesFor(names) {
    return this.#context.call(this.document, "places_for", { names });
  }

  /** Add the files that the first view did without, and their sizes. */
  async listFiles() {
    Object.assign(this.document, await this.#context.call(this.document, "listing"));
    this.#tabs.redrawAllBut([this.#tabs.names[0]]);
    this.#drawHeader();
  }

  async analyse() {
    const patience = new Promise((resolve) => setTimeout(resolve, HEAD_START_MS));
    await Promise.race([this.#services.own.quiet(), patience]);
    // A failure here leaves the file open.
    await this.#analysis
      .run()
      .catch((error) => this.#context.signal.aborted || this.#slot.app.notices.report(error));
    if (this.document.isFollowed) await this.#follow();
  }

  async #follow() {
    const { Following } = await import("./following.js");
    this.#following = new Following(this.#slot, this.document, this.#context, {
      analysis: this.#analysis,
      onChange: () => this.#drawHeader(),
      onGrown: async () => {
        Object.assign(this.document, await this.#context.call(this.document, "listing"));
        // The charts, the message and the bytes keep up by themselves.
        this.#tabs.outdateAllBut([this.#tabs.names[0], MESSAGE, BYTES, CHANGES]);
      },
    });
    this.#drawHeader();
  }

  /** @returns {Services} */
  #createServices() {
    return {
      runtime: this.#slot.app.runtime,
      busy: this.#slot.app.busy,
      own: new Activity(),
      events: new EventTarget(),
      select: (place) => this.#select(place),
      selection: () => this.#place,
      isPaused: () => this.#analysis.isPaused,
      damage: (options) => this.#context.call(this.document, "damage", {}, options),
      showDetail: (view) => this.#sidebar.showDetail(view),
      reference: (reference) => referenceLink({ reference }, this.#references, "Reference"),
      operators: this.#slot.app.settings.operators,
      announce: (message) => this.#slot.app.notices.announce(message),
      revise: () => this.#tell("settled"),
    };
  }

  /** Where definitions are shown: on the site's pages, or for a visitor's schema beside the data. */
  get #references() {
    const { ownSchema } = this.document;
    return {
      root: this.#slot.app.settings.root,
      showDefinition:
        ownSchema && ((/** @type {string} */ name) => this.#showDefinition(ownSchema, name)),
    };
  }

  /** @param {LaterView[]} views The tabs that the file's format gives it. */
  #offerTabs(views) {
    const context = this.#context;
    context.until(this.#offers.next()).keep(views);
    this.#ownTabs = views;
    const drawBytes = () => {
      this.#bytes = new BytesPanel(this.document, context, (selection) => this.#adopt(selection));
      return this.#bytes.element;
    };
    const bytes = { title: "Bytes", draw: drawBytes };
    if (this.document.format === UNRECOGNISED) return this.#tabs.offer([bytes]);
    const drawMessage = () => {
      this.#message = new MessagePanel(this.document, context, (chosen) => this.#adopt(chosen));
      return this.#message.element;
    };
    const message = { title: "Message", draw: drawMessage };
    const own = views.map((tab) => ({
      title: tab.title,
      draw: (/** @type {AbortSignal} */ signal) =>
        context.until(signal).draw({ ...tab, titled: true }),
    }));
    this.#tabs.offer([
      ...(this.document.hasLens ? [...own, message] : [message, ...own]),
      ...this.comparing.tabs,
      bytes,
      { title: "Size", draw: (signal) => sizePanel(this.document, context.until(signal)) },
    ]);
  }

  #drawHeader() {
    const parts = {
      explain: () => this.#readings.open(),
      compare: this.document.format === UNRECOGNISED ? null : this.comparing.element,
      problems: this.#problems.button(),
      status: [this.#following?.status(), this.#analysis.status()],
      facts: this.#facts,
    };
    render(header(this.document, this.#slot, parts), this.#header);
  }

  /** The user has chosen something to compare with, or that has been closed. */
  #compared() {
    const { names } = this.#tabs;
    if (this.#tabs.current === CHANGES) this.#tabs.show(names[0]);
    this.#tabs.redrawAllBut(names.filter((name) => name !== CHANGES));
    this.#offerTabs(this.#ownTabs);
    this.#tabs.show(CHANGES);
  }

  #switched() {
    this.#sidebar.showDetail(null);
    this.#moved();
  }

  /** The selection or the tab has changed. */
  #moved() {
    const { current, names } = this.#tabs;
    const place = this.#place;
    if (current === BYTES) this.#bytes?.show(place);
    if (current === MESSAGE) this.#message?.show(place);
    const tab = current === names[0] ? null : current;
    this.#slot.moved({ tab, file: place?.file ?? (tab && this.document.main), place });
  }

  /** @param {Place | null} place */
  async #select(place) {
    if (place && "is_other" in place) return this.comparing.showInOther(place);
    const signal = this.#inspections.next();
    this.#place = place;
    this.#tell("selection", place);
    this.#moved();
    this.#sidebar.inspect(
      place && (await this.#context.call(this.document, "inspect", { place }, { signal })),
    );
  }

  /** @param {Selection} selection One that the tree has already described. */
  #adopt(selection) {
    this.#inspections.abort();
    this.#place = selection.place;
    this.#sidebar.inspect(selection);
    this.#tell("selection", selection.place);
    this.#moved();
  }

  /** @param {Place} place */
  showBytes(place) {
    this.#bytes?.forget();
    this.#select(place);
    this.#sidebar.shrink();
    this.#tabs.show(BYTES);
    this.#bytes?.focus();
  }

  /**
   * @param {SchemaView} schema
   * @param {string} name
   */
  async #showDefinition(schema, name) {
    this.#sidebar.showDetail(await this.#context.call(schema, "definition", { name }));
  }

  /**
   * Say how to read a field without a schema, or what to call it, and show that in every tab.
   * @template {"read_as" | "rename"} Choice
   * @param {Place} place
   * @param {Choice} action
   * @param {Args<TreeView, Choice>} args
   */
  async #choose(place, action, args) {
    const tree = await this.#context.call(this.document, "tree", { file: place.file });
    await this.#context.call(tree, action, args);
    this.#tabs.redrawAllBut([MESSAGE, BYTES]);
    await Promise.all([this.#bytes?.refresh(), this.#message?.refresh()]);
    if (samePlace(place, this.#place)) await this.#select(place);
  }

  /**
   * @param {string} event
   * @param {unknown} [detail]
   */
  #tell(event, detail) {
    this.#services.events.dispatchEvent(new CustomEvent(event, { detail }));
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    this.#edits?.pressed(event);
    if (event.key !== "Escape" || event.defaultPrevented) return;
    const target = /** @type {HTMLElement} */ (event.target);
    // Escape clears a search box before it closes anything.
    if (target instanceof HTMLInputElement && target.type === "search" && target.value) {
      event.stopPropagation();
    } else if (this.#sidebar.shown) {
      event.preventDefault();
      if (this.#sidebar.element.contains(target)) this.#tabs.focus();
      this.#sidebar.close();
    }
  }
}

/**
 * @param {() => void} onChange
 * @param {AbortSignal} signal
 */
function watchTheme(onChange, signal) {
  const observer = new MutationObserver(onChange);
  observer.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  signal.addEventListener("abort", () => observer.disconnect());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", onChange, { signal });
}
