/** Panning and zooming a picture. It scrolls natively, so scrollbars, wheels and touch all work. */

import { box } from "../../dom.js";

/** @import { Box } from "./layout.js" */

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {Point & { zoom: number }} Camera The point of the picture at the centre. */

const CLOSEST = 3;
const READABLE = 0.8;
const WORTH_FITTING = 0.7;
const LEGIBLE = 0.2;
const MARGIN = 28;
const DRAG_THRESHOLD = 4;

export class Viewport {
  element = box("graph-viewport");
  /** @type {SVGSVGElement | null} */
  #picture = null;
  #zoom = 1;
  /** @type {(() => void) | null} What to do once there is room to do it in. */
  #whenShown = null;
  #size = { width: 0, height: 0 };
  #listeners;

  /**
   * @param {AbortSignal} signal
   * @param {object} listeners
   * @param {() => void} listeners.onResize
   * @param {(region: Box) => void} listeners.onMove Given what is legible, or soon may be.
   */
  constructor(signal, listeners) {
    this.#listeners = listeners;
    this.element.addEventListener("scroll", () => this.#moved(), { passive: true });
    this.element.addEventListener("wheel", (event) => this.#wheeled(event), { passive: false });
    this.element.addEventListener("pointerdown", (event) => this.#pressed(event));
    const observer = new ResizeObserver(() => this.#resized());
    observer.observe(this.element, { box: "border-box" });
    signal.addEventListener("abort", () => observer.disconnect());
  }

  /** @returns {Camera} */
  get camera() {
    return { ...this.#pointAt(this.#centre), zoom: this.#zoom };
  }

  /**
   * @param {SVGSVGElement} picture
   * @param {Camera | { box: Box, height: number }} opening Where to look: as before, or at a box,
   *   placed `height` of the way down.
   */
  show(picture, opening) {
    this.#picture = picture;
    this.element.replaceChildren(picture);
    this.#whenShown = () => {
      if ("zoom" in opening) return this.#look(opening, this.#centre, opening.zoom);
      const { x, y, width } = opening.box;
      const [both, across] = [
        this.#fitting(),
        this.element.clientWidth / picture.viewBox.baseVal.width,
      ];
      const zoom = Math.min(1, both >= WORTH_FITTING ? both : Math.max(READABLE, across));
      const at = {
        x: this.#centre.x,
        y: Math.max(MARGIN, this.element.clientHeight * opening.height),
      };
      this.#look({ x: x + width / 2, y }, at, zoom);
    };
    this.#resized();
  }

  /** @param {SVGSVGElement} picture Much like the one in sight, which it takes the place of. */
  replace(picture) {
    const { scrollLeft, scrollTop } = this.element;
    this.#picture = picture;
    this.#scale();
    this.element.replaceChildren(picture);
    this.element.scrollTo(scrollLeft, scrollTop);
    this.#moved();
  }

  clear() {
    this.#picture = null;
    this.element.replaceChildren();
  }

  /**
   * @param {number} factor
   * @param {Point} [at] The point of the viewport that stays still.
   */
  zoomBy(factor, at = this.#centre) {
    const zoom = Math.min(CLOSEST, Math.max(Math.min(this.#fitting(), 0.25), this.#zoom * factor));
    this.#look(this.#pointAt(at), at, zoom);
  }

  /** Show it all or, if that is already so, go back to full size. */
  fit() {
    const all = Math.min(this.#fitting(), 1.5);
    this.zoomBy((Math.abs(all / this.#zoom - 1) < 0.03 ? 1 : all) / this.#zoom);
  }

  /**
   * Scroll as little as brings a box into sight.
   * @param {Box} box
   */
  reveal({ x, y, width, height }) {
    const near = this.#pointAt({ x: MARGIN, y: MARGIN });
    const far = this.#pointAt({
      x: this.element.clientWidth - MARGIN,
      y: this.element.clientHeight - MARGIN,
    });
    const dx = Math.min(x - near.x, Math.max(0, x + width - far.x));
    const dy = Math.min(y - near.y, Math.max(0, y + height - far.y));
    this.element.scrollBy(dx * this.#zoom, dy * this.#zoom);
  }

  get #centre() {
    return { x: this.element.clientWidth / 2, y: this.element.clientHeight / 2 };
  }

  #fitting() {
    const { width, height } = this.#picture?.viewBox.baseVal ?? { width: 1, height: 1 };
    return Math.min(
      (this.element.clientWidth - 1) / width,
      (this.element.clientHeight - 1) / height,
    );
  }

  /** @param {Point} at In the viewport. */
  #pointAt({ x, y }) {
    const outer = this.element.getBoundingClientRect();
    const inner = this.#picture?.getBoundingClientRect() ?? outer;
    return { x: (x + outer.x - inner.x) / this.#zoom, y: (y + outer.y - inner.y) / this.#zoom };
  }

  /**
   * @param {Point} point In the picture.
   * @param {Point} at In the viewport.
   * @param {number} zoom
   */
  #look(point, at, zoom) {
    if (!this.#picture) return;
    this.#zoom = zoom;
    this.#scale();
    const now = this.#pointAt(at);
    this.element.scrollBy((point.x - now.x) * zoom, (point.y - now.y) * zoom);
    this.#moved();
  }

  #scale() {
    const { width, height } = this.#picture?.viewBox.baseVal ?? { width: 0, height: 0 };
    this.#picture?.setAttribute("width", String(width * this.#zoom));
    this.#picture?.setAttribute("height", String(height * this.#zoom));
  }

  #moved() {
    if (this.#zoom < LEGIBLE) return;
    const { clientWidth: width, clientHeight: height } = this.element;
    const corner = this.#pointAt({ x: -width, y: -height });
    this.#listeners.onMove({
      ...corner,
      width: (3 * width) / this.#zoom,
      height: (3 * height) / this.#zoom,
    });
  }

  #resized() {
    const { offsetWidth: width, offsetHeight: height } = this.element;
    if (!width || !height) return;
    const [before, pending] = [this.#size, this.#whenShown];
    [this.#size, this.#whenShown] = [{ width, height }, null];
    if (pending) pending();
    else if (width !== before.width || height !== before.height) this.#listeners.onResize();
    this.#moved();
  }

  /** @param {WheelEvent} event A pinch arrives as a wheel with Ctrl held. */
  #wheeled(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const { x, y } = this.element.getBoundingClientRect();
    const steps = Math.max(-30, Math.min(30, event.deltaY));
    this.zoomBy(2 ** (-steps / 100), { x: event.clientX - x, y: event.clientY - y });
  }

  /** @param {PointerEvent} press */
  #pressed(press) {
    const { element } = this;
    const onScrollbar =
      press.target === element &&
      (press.offsetX >= element.clientWidth || press.offsetY >= element.clientHeight);
    if (press.pointerType === "touch" || press.button !== 0 || onScrollbar) return;
    const { scrollLeft, scrollTop } = element;
    const drag = new AbortController();
    const move = (/** @type {PointerEvent} */ { clientX, clientY }) => {
      const [dx, dy] = [clientX - press.clientX, clientY - press.clientY];
      // Capturing also keeps the release from counting as a click on a card.
      if (Math.hypot(dx, dy) > DRAG_THRESHOLD) element.setPointerCapture(press.pointerId);
      if (element.hasPointerCapture(press.pointerId))
        element.scrollTo(scrollLeft - dx, scrollTop - dy);
    };
    window.addEventListener("pointermove", move, { signal: drag.signal });
    for (const end of ["pointerup", "pointercancel"]) {
      window.addEventListener(end, () => drag.abort(), { signal: drag.signal });
    }
  }
}
