/** Sections of charts and media, under a filter and toggles for the runs. */

import { Card } from "../charts/cards.js";
import { histogramControls, runToggles, segments, seriesControls } from "../charts/controls.js";
import { compareNames } from "../charts/labels.js";
import { matcher, patternBox } from "../charts/patterns.js";
import { keepFresh, Pace } from "../charts/refresh.js";
import { Settings } from "../charts/settings.js";
import { box } from "../dom.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { count } from "../wording.js";
import { legendRows } from "./series.js";

/** @import { Context } from "../context.js" */
/** @import { BoardView, Listing } from "../payloads/charts.js" */

const PAGE = 240;
const PAUSED = "Nothing to chart in the part that was read. Press Resume for the rest.";

/**
 * @param {BoardView} view
 * @param {Context} context
 */
export function draw(view, context) {
  return new Board(view, context).element;
}

class Board {
  #view;
  #context;
  #settings = new Settings();
  #scroller = box("board-scroller");
  #status = box("board-status");
  element = box("board x-fill", [this.#scroller, this.#status]);
  #download;
  #observer;
  /** @type {(Listing & { index: number })[]} In the order shown. */
  #listings = [];
  /** @type {Map<number, Card>} */
  #cards = new Map();
  /** @type {Map<string, { grid: HTMLElement, limit: number }>} */
  #sections = new Map();
  /** @type {(() => void)[]} */
  #whenObserved = [];
  /** @type {number | null} */
  #revision = null;
  #whenEmpty = "";
  #query = "";
  #runQuery = "";
  #onlySection = "";

  /**
   * @param {BoardView} view
   * @param {Context} context
   */
  constructor(view, context) {
    this.#view = view;
    this.#context = context;
    this.#download = context.draw({ ...view.download, filters: () => this.#filters() });
    for (const name of view.sections) this.#sections.set(name, { grid: grid(name), limit: PAGE });
    const nearby = { root: this.#scroller, rootMargin: "300px" };
    this.#observer = new IntersectionObserver((entries) => this.#moved(entries), nearby);
    context.signal.addEventListener("abort", () => {
      this.#observer.disconnect();
      this.#moved([]);
    });
    this.#settings.addEventListener("change", () => this.#redraw());
    keepFresh(context, () => this.#load(), new Pace());
    this.#redraw();
  }

  async #load() {
    const contents = await this.#context.call(this.#view, "contents", { known: this.#revision });
    render(
      contents.figures.map((text) => html`<span>${text}</span>`),
      this.#status,
    );
    const unfinished = this.#context.isPaused() ? PAUSED : "Reading…";
    const whenEmpty = contents.complete ? this.#view.whenEmpty : unfinished;
    if (!contents.cards && whenEmpty === this.#whenEmpty) return;
    this.#revision = contents.revision;
    this.#whenEmpty = whenEmpty;
    if (contents.cards) {
      const [known, matches] = [new Set(this.#settings.runs), matcher(this.#runQuery)];
      const unwanted = contents.runs.filter((run) => !known.has(run) && !matches(run));
      this.#settings.runs = contents.runs;
      if (unwanted.length)
        this.#settings.set({ hidden: new Set([...this.#settings.hidden, ...unwanted]) });
      this.#listings = contents.cards
        .map((listing, index) => ({ ...listing, index }))
        .sort((a, b) => compareNames(a.title, b.title));
      for (const card of this.#cards.values()) card.redraw();
    }
    this.#redraw();
  }

  /** What the user has hidden, which a saved file leaves out too. */
  #filters() {
    const matches = matcher(this.#query);
    const tags = this.#listings.map(({ title }) => title).filter((title) => !matches(title));
    return { hidden_tags: tags, hidden_runs: [...this.#settings.hidden] };
  }

  /** It sets the runs' toggles, which can then be changed one by one. @param {string} query */
  #filterRuns(query) {
    this.#runQuery = query;
    const matches = matcher(query);
    this.#settings.set({ hidden: new Set(this.#settings.runs.filter((run) => !matches(run))) });
  }

  #redraw() {
    const matches = matcher(this.#query);
    const { hidden } = this.#settings;
    const listings = this.#listings.filter(
      ({ title, runs }) => matches(title) && runs.some((run) => !hidden.has(run)),
    );
    const present = [...this.#sections.keys()].filter((name) =>
      this.#listings.some((listing) => listing.section === name),
    );
    const shown = listings.filter(({ section }) => this.#shows(section));
    const sections = present.map((name) => this.#section(name, shown, present.length > 1));
    const empty = shown.length ? nothing : html`<p class="x-empty">${this.#whyEmpty()}</p>`;
    render(
      html`<div class="board-top">${this.#toolbar(present)}${runToggles(this.#settings, matcher(this.#runQuery))}</div>
        <div class="board-sections">${sections}${empty}</div>`,
      this.#scroller,
    );
  }

  /** @param {string} section */
  #shows(section) {
    return !this.#onlySection || section === this.#onlySection;
  }

  #whyEmpty() {
    return this.#listings.length ? "No tag matches in the runs that are shown." : this.#whenEmpty;
  }

  /** @param {string[]} present The sections that have cards. */
  #toolbar(present) {
    if (!present.length) return nothing;
    const filter = (/** @type {string} */ query) => {
      this.#query = query;
      this.#redraw();
    };
    const narrow = (/** @type {string} */ section) => {
      this.#onlySection = section;
      this.#scroller.scrollTop = 0;
      this.#redraw();
    };
    /** @type {[string, string][]} */
    const choices = ["", ...present].map((name) => [name, name || "All"]);
    const has = (/** @type {string} */ kind) =>
      this.#listings.some((one) => one.kind === kind && this.#shows(one.section));
    return html`<div class="x-toolbar">
      ${patternBox("Filter tags", filter)}
      ${this.#settings.runs.length > 1 ? patternBox("Filter runs", (query) => this.#filterRuns(query)) : nothing}
      ${present.length > 1 ? segments("Show", choices, this.#onlySection, narrow) : nothing}
      ${has("series") ? html`<div class="board-controls">${seriesControls(this.#settings)}${this.#download}</div>` : nothing}
    </div>`;
  }

  /**
   * @param {string} name
   * @param {(Listing & { index: number })[]} shown
   * @param {boolean} isOneOfSeveral
   */
  #section(name, shown, isOneOfSeveral) {
    const section = this.#sections.get(name);
    const listings = shown.filter((listing) => listing.section === name);
    if (!section || !listings.length) return nothing;
    const elements = listings.slice(0, section.limit).map((listing) => this.#card(listing).element);
    arrange(section.grid, elements);
    // Room for a legend is kept beforehand, so that nothing moves as charts are filled in.
    const runs = Math.max(
      ...listings.slice(0, section.limit).map((listing) => listing.runs.length),
    );
    section.grid.style.setProperty("--legend-rows", String(runs > 1 ? legendRows(runs) : 0));
    const showMore = () => {
      section.limit += PAGE;
      this.#redraw();
    };
    const left = listings.length - elements.length;
    const hasControls = listings[0].kind === "histograms";
    return html`<div class=${isOneOfSeveral || hasControls ? "board-heading" : "x-unseen"}>
        <h3 class="x-title">${name} <span class="x-badge">${count(listings.length)}</span></h3>
        ${hasControls ? histogramControls(this.#settings) : nothing}
      </div>
      ${section.grid}
      ${left ? html`<button class="x-button board-more" @click=${showMore}>Show more: ${count(left)} left</button>` : nothing}`;
  }

  /** @param {Listing & { index: number }} listing */
  #card(listing) {
    let card = this.#cards.get(listing.index);
    if (!card) {
      card = new Card(this.#view, this.#context, this.#settings, listing.index, listing);
      card.element.dataset.index = String(listing.index);
      this.#cards.set(listing.index, card);
      this.#observer.observe(card.element);
    }
    if (!card.element.isConnected && !this.#whenObserved.length) this.#awaitObserver(card.element);
    return card;
  }

  /**
   * Stay busy until the observer has said which cards are in sight. It always reports on an
   * element that it has just begun to watch.
   * @param {Element} element
   */
  #awaitObserver(element) {
    this.#observer.unobserve(element);
    this.#observer.observe(element);
    this.#context.busy(new Promise((resolve) => this.#whenObserved.push(() => resolve(null))));
  }

  /** @param {IntersectionObserverEntry[]} entries */
  #moved(entries) {
    for (const { target, isIntersecting } of entries) {
      const card = this.#cards.get(Number(/** @type {HTMLElement} */ (target).dataset.index));
      if (card && isIntersecting) this.#context.busy(card.fill());
      else card?.empty();
    }
    for (const resolve of this.#whenObserved.splice(0)) resolve();
  }
}

/** @param {string} name */
function grid(name) {
  return Object.assign(document.createElement("section"), {
    className: "board-grid",
    ariaLabel: name,
  });
}

/**
 * Give a parent these children, moving none that is already in place, so that focus stays.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 */
function arrange(parent, children) {
  const wanted = new Set(/** @type {Element[]} */ (children));
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}
