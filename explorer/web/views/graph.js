/** A drawn graph: where in it the reader is, and the controls for going elsewhere. */

import { isAbort, samePlace } from "../context.js";
import { box, Latest, typed, whenShown } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { failure, progressBar } from "../status.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { Canvas, ZOOM_STEP } from "./graph/canvas.js";
import { layOut } from "./graph/layout.js";
import { prepare } from "./graph/placer.js";
import { searchBox } from "./graph/search.js";
// The canvas's own modules. Named here, they are fetched with it and not a round trip later.
import "./graph/picture.js";
import "./graph/viewport.js";

/** @import { Context, Progress } from "../context.js" */
/** @import { Card, GraphLink, GraphView, Match, Mode, Scene } from "../payloads/graph.js" */
/** @import { Place } from "../payloads/remote.js" */
/** @import { Camera } from "./graph/viewport.js" */

/**
 * One graph on the way to the one in sight, and how it was last being looked at.
 * @typedef {GraphLink & { mode?: Mode, scope?: string, focus?: number, camera?: Camera }} Stop
 */

/** @type {Record<Mode, [string, string]>} */
const MODES = {
  whole: ["Whole", "Every operation"],
  scopes: ["Scopes", "Operations grouped by the layers that they belong to"],
  nearby: ["Nearby", "The operations around the selected one"],
};
/** @type {["unfold" | "arithmetic", string, string][]} */
const EXTRAS = [
  ["unfold", "Every repeat", "Draw each of the blocks that are alike"],
  ["arithmetic", "Shape arithmetic", "Draw the operations that only compute shapes"],
];
const FAMILIES = [
  "layer",
  "activation",
  "normalisation",
  "pooling",
  "shape",
  "arithmetic",
  "control",
  "state",
  "added",
  "removed",
  "changed",
];

// This module is fetched while the explorer is idle, so the worker is up before any file is.
prepare();

/**
 * @param {GraphView} view
 * @param {Context} context
 */
export function draw(view, context) {
  return new GraphPane(view, context).element;
}

class GraphPane {
  element = box("graph x-fill");
  #view;
  #context;
  #canvas;
  #search;
  /** @type {Stop[]} */
  #trail;
  /** @type {Scene | null} */
  #scene = null;
  /** @type {unknown} Shown over the picture: progress, or a failure. */
  #status = nothing;
  #loads = new Latest();
  /** @type {Promise<unknown>} The latest load. */
  #loading = Promise.resolve();
  #relabellings = new Latest();
  #inspections = new Latest();
  #followings = new Latest();
  /** @type {Place | null} The last selection that was made here, or followed. */
  #followed = null;
  /** @type {number | null} Which of the marked changes was last stepped to. */
  #step = null;
  /** @type {{ unfold?: boolean, arithmetic?: boolean }} What the reader has switched on or off. */
  #extras = {};

  /**
   * @param {GraphView} view
   * @param {Context} context
   */
  constructor(view, context) {
    this.#view = view;
    this.#context = context;
    this.#trail = view.trail;
    // While another scene is on its way, the cards in sight belong to a graph that has been left.
    const isCurrent = () => this.#status === nothing;
    this.#canvas = new Canvas(context.signal, {
      inspect: (card) => isCurrent() && this.#inspect(card.vertex),
      enter: (card, entry) => isCurrent() && this.#enter(card, entry),
      centre: (card) => isCurrent() && this.#change({ mode: "nearby", focus: card.vertex }),
      leave: () => this.#leave(),
    });
    this.#search = searchBox(
      (query, signal) =>
        context.call(view, "search", { graph: this.#stop.graph, query }, { signal }),
      (match) => {
        this.#show(match);
        this.#inspect(match.vertex);
      },
      () => this.#stop.graph,
    );
    this.#canvas.viewport.element.addEventListener("keydown", (event) => {
      const by = { n: 1, p: -1 }[event.key];
      if (by && !event.ctrlKey && !event.metaKey && !event.altKey) this.#stepBy(by);
    });
    context.on("selection", () => this.#follow());
    context.on("settled", () => context.busy(this.#relabel()));
    whenShown(this.element, () => this.#follow(), context.signal);
    context.signal.addEventListener("abort", () => this.#loads.abort());
    this.#go(this.#trail);
  }

  get #stop() {
    return this.#trail[this.#trail.length - 1];
  }

  /** @param {Stop[]} trail */
  #go(trail) {
    this.#trail = trail;
    this.#loading = this.#context.busy(this.#load(this.#loads.next()));
  }

  /** @param {{ signal: AbortSignal, onProgress?: (progress: Progress) => void }} options */
  #askForScene(options) {
    const { graph, mode = null, scope = "", focus = null } = this.#stop;
    const request = { graph, mode, scope, focus, ...this.#extras };
    return this.#context.call(this.#view, "scene", request, options);
  }

  /** Shapes are worked out behind the first view, and change with the inputs' sizes. */
  async #relabel() {
    const signal = this.#relabellings.next();
    const loading = this.#loading;
    await loading;
    const before = this.#scene;
    const isCurrent = () => loading === this.#loading && this.#status === nothing;
    if (!before || !isCurrent()) return;
    const scene = await this.#askForScene({ signal });
    const differs = (/** @type {"cards" | "edges"} */ part) =>
      JSON.stringify(scene[part]) !== JSON.stringify(before[part]);
    const layout = differs("cards") ? await layOut(scene, signal) : undefined;
    if (!isCurrent() || !(layout || differs("edges"))) return;
    this.#scene = scene;
    this.#canvas.relabel(scene, layout);
  }

  /** @param {Partial<Stop>} changes To how the graph in sight is looked at. */
  #change(changes) {
    const { graph, title, mode } = this.#stop;
    this.#go([...this.#trail.slice(0, -1), { graph, title, mode, ...changes }]);
  }

  /** @param {AbortSignal} signal */
  async #load(signal) {
    const stop = this.#stop;
    const { focus, camera } = stop;
    const onProgress = (/** @type {Progress} */ progress) => this.#redraw(progressBar(progress));
    try {
      onProgress({ label: "Reading the graph", done: 0, total: null });
      const scene = await this.#askForScene({ signal, onProgress });
      onProgress({ label: "Laying out the graph", done: 0, total: null });
      const layout = await layOut(scene, signal);
      this.#scene = scene;
      // "Nearby" may only have been a last resort, so it is not remembered for the next scope.
      if (scene.mode !== "nearby") stop.mode = scene.mode;
      this.#redraw(nothing);
      this.#canvas.show(scene, layout, { camera, focused: focus !== undefined });
    } catch (error) {
      if (isAbort(error)) return;
      const nearby = () => this.#change({ mode: "nearby", focus });
      this.#redraw(
        failure(error, html`<button class="x-button" @click=${nearby}>Show a part of it</button>`),
      );
    }
  }

  /** Go to whatever was selected elsewhere. A hidden graph waits until it is shown. */
  #follow() {
    const place = this.#context.selection();
    if (samePlace(place, this.#followed) || !this.element.checkVisibility()) return;
    this.#followed = place;
    const signal = this.#followings.next();
    if (!place) return this.#canvas.unmark();
    const shown = this.#context
      .call(this.#view, "locate", { graph: this.#stop.graph, place }, { signal })
      .then((match) => {
        if (!match) this.#canvas.unmark();
        else if (match.graph !== this.#stop.graph || match.host !== this.#canvas.vertex)
          this.#show(match);
      });
    this.#context.busy(shown);
  }

  /** @param {number} by To the next marked change, or the previous one. */
  async #stepBy(by) {
    const { changes } = this.#view;
    if (!changes) return;
    const index = ((this.#step ?? (by > 0 ? -1 : 0)) + by + changes) % changes;
    this.#step = index;
    const match = await this.#context.call(this.#view, "change", { index });
    this.#show(match);
    this.#inspect(match.vertex);
    this.#context.announce(`Change ${index + 1} of ${changes}`);
  }

  #steps() {
    if (!this.#view.changes) return nothing;
    return html`<button class="x-button" title="P, in the drawing" @click=${() => this.#stepBy(-1)}>Previous change</button>
      <button class="x-button" title="N, in the drawing" @click=${() => this.#stepBy(1)}>Next change</button>`;
  }

  /** @param {Pick<Match, "graph" | "title" | "host">} match */
  #show({ graph, title, host }) {
    if (graph !== this.#stop.graph) this.#go([{ graph, title, focus: host }]);
    else if (this.#status !== nothing || !this.#canvas.find(host)) this.#change({ focus: host });
  }

  /** @param {number} vertex */
  #inspect(vertex) {
    const request = { graph: this.#stop.graph, vertex };
    const signal = this.#inspections.next();
    this.#followings.abort();
    const shown = this.#context
      .call(this.#view, "inspect", request, { signal })
      .then(({ place, detail }) => {
        this.#followed = place;
        this.#context.select(place);
        this.#context.showDetail(detail);
      });
    this.#context.busy(shown);
  }

  /**
   * @param {Card} card
   * @param {number} entry
   */
  #enter(card, entry) {
    if (card.kind === "scope") return this.#change({ mode: "scopes", scope: card.scope });
    if (card.kind === "outside") return this.#change({ mode: "scopes", focus: card.vertex });
    this.#stop.camera = this.#canvas.viewport.camera;
    this.#go([...this.#trail, { ...card.entries[entry] }]);
  }

  /** Out of the scope, or else out of the function. */
  #leave() {
    const scope = this.#scene?.scope;
    if (scope) this.#change({ scope: scope.split("/").slice(0, -1).join("/") });
    else if (this.#trail.length > 1) this.#go(this.#trail.slice(0, -1));
  }

  #save() {
    const file = this.#canvas.file();
    const name = this.#stop.title.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "");
    if (file) this.#context.save(`${name.slice(0, 80) || "graph"}.svg`, file);
  }

  /** @param {unknown} status */
  #redraw(status) {
    this.#status = status;
    const { viewport } = this.#canvas;
    const hadFocus = this.element.matches(":focus-within");
    const isEmpty = this.#scene?.cards.length === 0;
    render(
      html`<div class="x-toolbar">${this.#picker()}${this.#search}${this.#steps()}<span class="x-spacer"></span>${this.#modes()}
          <button class="x-button" title="Save this drawing as SVG" @click=${() => this.#save()} aria-label="Save SVG">${icon("download")}SVG</button>
        </div>
        ${this.#crumbs()}
        <div class="graph-stage x-fill">
          ${viewport.element}
          ${isEmpty ? html`<p class="x-empty">This graph has no nodes.</p>` : nothing}
          <div class="graph-zoom" role="group" aria-label="Zoom" ?hidden=${isEmpty}>
            ${iconButton("plus", "Zoom in", () => viewport.zoomBy(ZOOM_STEP))}
            ${iconButton("minus", "Zoom out", () => viewport.zoomBy(1 / ZOOM_STEP))}
            ${iconButton("expand", "Fit all, or back to full size", () => viewport.fit())}
          </div>
          ${this.#status === nothing ? nothing : html`<div class="graph-status">${this.#status}</div>`}
        </div>
        ${footer(this.#scene, this.#switches())}`,
      this.element,
    );
    // The link that was followed may be gone.
    if (hadFocus && !this.element.matches(":focus-within")) viewport.element.focus();
  }

  #picker() {
    const { graphs } = this.#view;
    if (graphs.length < 2) return nothing;
    const options = (/** @type {GraphLink[]} */ links) =>
      links.map(
        ({ graph, title }) =>
          html`<option value=${graph} .selected=${graph === this.#trail[0].graph}>${title}</option>`,
      );
    const groups = [...Map.groupBy(graphs, ({ group }) => group)];
    const pick = (/** @type {Event} */ event) =>
      this.#go(
        graphs.filter(({ graph }) => graph === Number(typed(event))).map((link) => ({ ...link })),
      );
    return html`<select class="x-input graph-picker" aria-label="Graph to draw" @change=${pick}>
      ${groups.map(([group, links]) => (group ? html`<optgroup label=${group}>${options(links)}</optgroup>` : options(links)))}
    </select>`;
  }

  #modes() {
    const scene = this.#scene;
    if (!scene || scene.modes.length < 2) return nothing;
    const choose = (/** @type {Mode} */ mode) => this.#change({ mode, focus: this.#canvas.vertex });
    return html`<div class="x-segments" role="group" aria-label="How much to draw">
      ${scene.modes.map(
        (
          mode,
        ) => html`<button class="x-button" title=${MODES[mode][1]} aria-pressed=${mode === scene.mode}
          @click=${() => choose(mode)}>${MODES[mode][0]}</button>`,
      )}
    </div>`;
  }

  #switches() {
    const scene = this.#scene;
    if (!scene) return [];
    return EXTRAS.filter(([name]) => scene[name] !== null).map(([name, label, help]) => {
      const toggle = () => {
        this.#extras[name] = !scene[name];
        this.#change(scene.mode === "nearby" ? { mode: "nearby" } : { scope: scene.scope });
      };
      return html`<label class="graph-switch" title=${help}><input type="checkbox" .checked=${scene[name]} @change=${toggle} />${label}</label>`;
    });
  }

  #instances() {
    const { instances = [], scope: open = "" } = this.#scene ?? {};
    if (!instances.length) return nothing;
    const pick = (/** @type {Event} */ event) => this.#change({ scope: typed(event) });
    return html`<select class="x-input" aria-label="Instance of the repeated block" @change=${pick}>
        ${instances.map(({ title, scope }) => html`<option value=${scope} .selected=${scope === open}>${title}</option>`)}
      </select><span>of ${instances.length} alike</span>`;
  }

  #crumbs() {
    const scopes = this.#scene?.scope ? this.#scene.scope.split("/") : [];
    const [trail, last] = [this.#trail, this.#trail.length - 1];
    if (!last && !scopes.length) return nothing;
    const crumbs = [
      ...trail.map(({ title }, index) => ({
        title,
        go: () => (index < last ? this.#go(trail.slice(0, index + 1)) : this.#change({})),
      })),
      ...scopes.map((title, index) => ({
        title,
        go: () => this.#change({ scope: scopes.slice(0, index + 1).join("/") }),
      })),
    ];
    return html`<div class="graph-crumbs" role="group" aria-label="Where this is">
      ${crumbs.map(({ title, go }, index) =>
        index < crumbs.length - 1
          ? html`<button class="x-link" title=${title} @click=${go}>${title}</button><span aria-hidden="true">›</span>`
          : html`<strong title=${title}>${title}</strong>`,
      )}
      <span class="x-spacer"></span>${this.#instances()}
    </div>`;
  }
}

/**
 * @param {Scene | null} scene
 * @param {unknown[]} switches
 */
function footer(scene, switches) {
  const drawn = new Set(scene?.cards.map(({ family }) => family));
  const keys = FAMILIES.filter((family) => drawn.has(family));
  return html`<div class="graph-footer">
    <span class="graph-note" role="status">${scene?.note}</span>${switches}<span class="x-spacer"></span>
    ${keys.map((family) => html`<span class="graph-key graph-family-${family}">${family}</span>`)}
    ${scene?.edges.some(({ control }) => control) ? html`<span class="graph-key graph-dashes">runs after</span>` : nothing}
  </div>`;
}
