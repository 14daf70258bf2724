/** The drawn scene and its cursor: what the pointer and the keyboard do on it. */

import { numberAt, uniqueId } from "../../dom.js";
import { addSmallPrint, picture, pictureFile } from "./picture.js";
import { Viewport } from "./viewport.js";

/** @import { Card, Scene } from "../../payloads/graph.js" */
/** @import { Box, Layout } from "./layout.js" */
/** @import { Camera } from "./viewport.js" */

/**
 * @typedef {object} Handlers
 * @property {(card: Card) => void} inspect
 * @property {(card: Card, entry: number) => void} enter
 * @property {(card: Card) => void} centre
 * @property {() => void} leave
 */

export const ZOOM_STEP = 1.3;
const FEW_CARDS = 150;
const HELP =
  "Graph. Arrows move between nodes, Enter opens one, Backspace goes back, plus, minus and 0 zoom.";

export class Canvas {
  viewport;
  #handlers;
  #id = uniqueId("graph");
  /** @type {{ scene: Scene, layout: Layout, svg: SVGSVGElement } | null} */
  #drawn = null;
  /** @type {number | null} */
  #cursor = null;
  /** @type {number | null} */
  #clickedCard = null;
  /** @type {Map<number, SVGElement>} The cards that still lack their small print. */
  #bare = new Map();

  /**
   * @param {AbortSignal} signal
   * @param {Handlers} handlers
   */
  constructor(signal, handlers) {
    this.#handlers = handlers;
    this.viewport = new Viewport(signal, {
      onResize: () => this.#revealCursor(),
      onMove: (region) => this.#complete((box) => overlap(box, region)),
    });
    const { element } = this.viewport;
    Object.assign(element, { tabIndex: 0, role: "listbox", ariaLabel: HELP, hidden: true });
    element.addEventListener("click", (event) => this.#clicked(event));
    // The first click may have moved the picture or replaced it, so the second's target is ignored.
    element.addEventListener("dblclick", () => this.#open(this.#clickedCard));
    element.addEventListener("keydown", (event) => this.#keyPressed(event));
  }

  /**
   * @param {Scene} scene
   * @param {Layout} layout
   * @param {{ camera?: Camera, focused: boolean }} opening
   */
  show(scene, layout, { camera, focused }) {
    this.#mark(null);
    this.#drawn = null;
    this.viewport.element.hidden = !scene.cards.length;
    if (!scene.cards.length) return this.viewport.clear();
    const svg = this.#draw(scene, layout);
    const box = layout.boxes[this.#start];
    this.viewport.show(svg, camera ?? { box, height: focused ? 0.4 : 0.12 });
    if (focused) this.#mark(scene.start);
  }

  /**
   * Draw the same cards and edges with other words, leaving the camera and the cursor as they are.
   * @param {Scene} scene
   * @param {Layout} [layout] If the cards have changed in size.
   */
  relabel(scene, layout = this.#drawn?.layout) {
    if (!layout) return;
    this.viewport.replace(this.#draw(scene, layout));
    this.#mark(this.#cursor);
  }

  /**
   * @param {Scene} scene
   * @param {Layout} layout
   */
  #draw(scene, layout) {
    this.#drawn = { scene, layout, svg: picture(scene, layout, this.#id) };
    /** @type {NodeListOf<SVGElement>} */
    const elements = this.#drawn.svg.querySelectorAll(".graph-card");
    this.#bare = new Map(elements.entries());
    if (scene.cards.length <= FEW_CARDS) this.#complete(() => true);
    return this.#drawn.svg;
  }

  /**
   * Put the cursor on a vertex, in the middle and large enough to read. False if it is not drawn.
   * @param {number} vertex
   */
  find(vertex) {
    const cards = this.#drawn?.scene.cards ?? [];
    const index = cards.findIndex((card) => card.vertex === vertex && !isPassage(card));
    if (!this.#drawn || index < 0) return false;
    this.#mark(index);
    this.viewport.show(this.#drawn.svg, { box: this.#drawn.layout.boxes[index], height: 0.4 });
    return true;
  }

  /** The vertex under the cursor. */
  get vertex() {
    return this.#cursor === null ? undefined : this.#drawn?.scene.cards[this.#cursor].vertex;
  }

  unmark() {
    this.#mark(null);
  }

  file() {
    const cursor = this.#cursor;
    this.#complete(() => true);
    this.#mark(null);
    const { backgroundColor } = getComputedStyle(this.viewport.element);
    const file = this.#drawn && pictureFile(this.#drawn.svg, backgroundColor);
    this.#mark(cursor);
    return file;
  }

  /** The scene's own choice, or else the highest card. */
  get #start() {
    const boxes = this.#drawn?.layout.boxes ?? [];
    return (
      this.#drawn?.scene.start ??
      boxes.reduce((best, { y }, index) => (y < boxes[best].y ? index : best), 0)
    );
  }

  /** @param {number | null} index */
  #mark(index) {
    const { element } = this.viewport;
    element.querySelector('[aria-selected="true"]')?.setAttribute("aria-selected", "false");
    for (const edge of element.querySelectorAll(".graph-lit")) edge.classList.remove("graph-lit");
    element.removeAttribute("aria-activedescendant");
    this.#cursor = index;
    if (index === null) return;
    element.setAttribute("aria-activedescendant", `${this.#id}-${index}`);
    element.querySelector(`[data-card="${index}"]`)?.setAttribute("aria-selected", "true");
    const edges = element.querySelectorAll(`[data-from="${index}"], [data-to="${index}"]`);
    for (const edge of edges) edge.classList.add("graph-lit");
  }

  /** @param {(box: Box) => boolean} isWanted */
  #complete(isWanted) {
    if (!this.#drawn) return;
    const { scene, layout } = this.#drawn;
    const wanted = [...this.#bare].filter(([index]) => isWanted(layout.boxes[index]));
    for (const [index, element] of wanted) {
      addSmallPrint(element, scene.cards[index], layout.boxes[index]);
      this.#bare.delete(index);
    }
  }

  #revealCursor() {
    if (this.#drawn && this.#cursor !== null)
      this.viewport.reveal(this.#drawn.layout.boxes[this.#cursor]);
  }

  /** @param {number} index */
  #choose(index) {
    const card = this.#drawn?.scene.cards[index];
    this.#mark(index);
    if (card && !isPassage(card)) this.#handlers.inspect(card);
  }

  /** @param {number | null} index */
  #open(index) {
    const card = index === null ? undefined : this.#drawn?.scene.cards[index];
    if (!card) return;
    if (isPassage(card) || card.entries.length) this.#handlers.enter(card, 0);
    else if (this.#drawn?.scene.mode === "nearby") this.#handlers.centre(card);
  }

  /** @param {MouseEvent} event */
  #clicked(event) {
    const [index, entry] = [numberAt(event, "card"), numberAt(event, "entry")];
    const card = index === null ? undefined : this.#drawn?.scene.cards[index];
    if (event.detail > 1) return;
    this.#clickedCard = null;
    if (!card || index === null) return;
    if (entry !== null || isPassage(card)) this.#handlers.enter(card, entry ?? 0);
    else if (numberAt(event, "more")) this.#handlers.centre(card);
    else {
      this.#clickedCard = index;
      this.#choose(index);
    }
  }

  /** @param {KeyboardEvent} event */
  #keyPressed(event) {
    const { viewport } = this;
    const step = () => {
      if (!this.#drawn) return;
      const cursor = this.#cursor;
      this.#choose(
        cursor === null ? this.#start : neighbour(this.#drawn.layout, cursor, event.key),
      );
      this.#revealCursor();
    };
    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowUp: step,
      ArrowDown: step,
      ArrowLeft: step,
      ArrowRight: step,
      Enter: () => this.#open(this.#cursor),
      Backspace: this.#handlers.leave,
      "+": () => viewport.zoomBy(ZOOM_STEP),
      "=": () => viewport.zoomBy(ZOOM_STEP),
      "-": () => viewport.zoomBy(1 / ZOOM_STEP),
      0: () => viewport.fit(),
    };
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
  }
}

/**
 * @param {Box} one
 * @param {Box} other
 */
function overlap(one, other) {
  const across = one.x < other.x + other.width && other.x < one.x + one.width;
  return across && one.y < other.y + other.height && other.y < one.y + one.height;
}

/**
 * Whether a card stands for a scope or for what lies outside one, and so is entered, not inspected.
 * @param {Card} card
 */
function isPassage({ kind }) {
  return kind === "scope" || kind === "outside";
}

/**
 * The nearest card in an arrow's direction; up and down, one joined by an edge if there is any.
 * @param {Layout} layout
 * @param {number} from
 * @param {string} key
 */
function neighbour({ boxes, courses }, from, key) {
  const sign = key === "ArrowDown" || key === "ArrowRight" ? 1 : -1;
  const isVertical = key === "ArrowDown" || key === "ArrowUp";
  const [near, far] = /** @type {("upper" | "lower")[]} */ (
    sign > 0 ? ["upper", "lower"] : ["lower", "upper"]
  );
  const joined = isVertical
    ? courses.filter((course) => course[near] === from).map((course) => course[far])
    : [];
  const centre = (/** @type {number} */ index) => boxes[index].x + boxes[index].width / 2;
  let [best, least] = [from, Infinity];
  for (const index of joined.length ? joined : boxes.keys()) {
    const [dx, dy] = [centre(index) - centre(from), boxes[index].y - boxes[from].y];
    const [along, across] = isVertical ? [dy * sign, dx] : [dx * sign, dy];
    const distance = along + (isVertical ? 0.5 : 3) * Math.abs(across);
    if (along > 1 && distance < least) [best, least] = [index, distance];
  }
  return best;
}
