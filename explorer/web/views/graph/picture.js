/** A laid-out scene as SVG, on the page and as a file. Names only ever go in as text. */

import { html, nothing, render, svg } from "../../vendor/lit-html.js";
import { entryText, FONT_SIZES, HEADER, LINE, lineCount, PADDING } from "./layout.js";

/** @import { Card, Edge, Scene } from "../../payloads/graph.js" */
/** @import { Box, Course, Layout } from "./layout.js" */

const RADIUS = 6;
const LETTER = 6.5;
const TITLE_BASELINE = 16.5;
const PAINT = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "paint-order",
  "font-size",
  "font-weight",
  "text-anchor",
];

/**
 * @param {Scene} scene
 * @param {Layout} layout
 * @param {string} id Each card's id is this and its index.
 */
export function picture({ cards, edges }, { width, height, boxes, courses }, id) {
  const labelled = new Set();
  const isFirst = (/** @type {Edge} */ { from, label }) => {
    const key = `${from} ${label}`;
    if (!label || labelled.has(key)) return false;
    labelled.add(key);
    return true;
  };
  const labelEnds = edges.map(
    ({ label }, index) => courses[index].lanes[0].x + LETTER * (label.length + 1),
  );
  const right = Math.max(width, ...labelEnds);
  const holder = document.createDocumentFragment();
  render(
    html`<svg class="graph-picture" role="none" viewBox="0 0 ${right} ${height}" font-size=${FONT_SIZES.text}>
      <g aria-hidden="true">
        ${edges.map((edge, index) => arrow(edge, courses[index]))}
        ${edges.map((edge, index) => (isFirst(edge) ? edgeLabel(edge, courses[index]) : nothing))}
      </g>
      ${cards.map((card, index) => cardPicture(card, boxes[index], index, id))}
    </svg>`,
    holder,
  );
  return /** @type {SVGSVGElement} */ (holder.firstElementChild);
}

/**
 * A file that looks as the picture does now, with no need of the page's styles.
 * @param {SVGSVGElement} drawn
 * @param {string} background
 */
export function pictureFile(drawn, background) {
  const copy = /** @type {SVGSVGElement} */ (drawn.cloneNode(true));
  const twins = copy.querySelectorAll("*");
  for (const [index, element] of drawn.querySelectorAll("*").entries()) {
    const twin = twins[index];
    if (element.matches("path, rect, text")) {
      const style = getComputedStyle(element);
      for (const name of PAINT) twin.setAttribute(name, style.getPropertyValue(name));
    }
    for (const name of twin.getAttributeNames()) {
      if (/^(class|id|role|aria-.*|data-.*)$/.test(name)) twin.removeAttribute(name);
    }
  }
  const { width, height } = drawn.viewBox.baseVal;
  const sheet = document.createElementNS(drawn.namespaceURI, "rect");
  const { fontFamily } = getComputedStyle(drawn);
  setAttributes(sheet, { width, height, fill: background });
  setAttributes(copy, { width, height, "font-family": fontFamily, role: "img" });
  copy.prepend(sheet);
  const comments = document.createNodeIterator(copy, NodeFilter.SHOW_COMMENT);
  for (let node = comments.nextNode(); node; node = comments.nextNode())
    node.parentNode?.removeChild(node);
  return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
}

/**
 * @param {Element} element
 * @param {Record<string, string | number>} values
 */
function setAttributes(element, values) {
  for (const [name, value] of Object.entries(values)) element.setAttribute(name, String(value));
}

/**
 * @param {Edge} edge
 * @param {Course} course
 */
function arrow({ from, to, back, control, count }, { lanes }) {
  const steps = lanes.map(({ x, top, bottom }, index) => {
    if (!index) return `M${x} ${top}V${bottom}`;
    const before = lanes[index - 1];
    const middle = (before.bottom + top) / 2;
    return `C${before.x} ${middle} ${x} ${middle} ${x} ${top}V${bottom}`;
  });
  const last = lanes[lanes.length - 1];
  const head = back
    ? `M${lanes[0].x} ${lanes[0].top}l-3.5 7h7z`
    : `M${last.x} ${last.bottom}l-3.5 -7h7z`;
  const classes = `graph-edge${control ? " graph-control-edge" : ""}${count > 1 ? " graph-edge-group" : ""}`;
  return svg`<g class=${classes} data-from=${from} data-to=${to}><path
    class="graph-line" d=${steps.join("")} /><path class="graph-head" d=${head} /></g>`;
}

/**
 * @param {Edge} edge
 * @param {Course} course
 */
function edgeLabel({ label, back }, { lanes }) {
  const last = lanes[lanes.length - 1];
  const [x, y] = back ? [last.x, last.bottom - 6] : [lanes[0].x, lanes[0].top + 14];
  return svg`<text class="graph-shape" x=${x + 7} y=${y}>${label}</text>`;
}

/**
 * @param {Card} card
 * @param {Box} box
 * @param {number} index
 * @param {string} id
 */
function cardPicture(card, { x, y, width, height }, index, id) {
  const { kind, title } = card;
  const radius = isPill(card) ? 2 * RADIUS : RADIUS;
  const sheets = (card.repeats ? [9, 6, 3] : [3]).map(
    (offset) =>
      svg`<rect class="graph-under" x=${offset} y=${offset} width=${width} height=${height} rx=${radius} />`,
  );
  const header = () =>
    svg`<path class="graph-header" d=${headerOutline(width, lineCount(card) > 0)} />`;
  return svg`<g class="graph-card graph-${kind} graph-family-${card.family}" id="${id}-${index}"
    data-card=${index} role="option" aria-selected="false" transform="translate(${x} ${y})">
    <title>${`${kind === "operation" ? title : kind} ${card.name}`}</title>
    ${kind === "scope" ? sheets : nothing}
    <rect class="graph-body" width=${width} height=${height} rx=${radius} />
    ${isPill(card) ? nothing : header()}
    <text class="graph-title" x=${isPill(card) ? width / 2 : PADDING} y=${TITLE_BASELINE}
      font-size=${FONT_SIZES.title}>${title}</text>
  </g>`;
}

/**
 * Add all but the title to a card's element. This is most of the browser's work in drawing or
 * zooming a large graph, so it waits until the card is nearly in sight.
 * @param {SVGElement} element
 * @param {Card} card
 * @param {Box} box
 */
export function addSmallPrint(element, card, { width, height }) {
  const { tag, subtitle, rows, entries } = card;
  const [left, right] = [isPill(card) ? width / 2 : PADDING, width - PADDING];
  const line = (/** @type {number} */ row) =>
    HEADER + (row + (subtitle ? 2 : 1)) * LINE - (isPill(card) ? 5 : 1);
  /** @type {(name: string, x: number, y: number, words: string, entry?: number) => unknown} */
  const text = (name, x, y, words, entry) =>
    words
      ? svg`<text class="graph-${name}" x=${x} y=${y} data-entry=${entry ?? nothing}>${words}</text>`
      : nothing;
  const parts = [
    text(
      card.repeats ? "repeats" : "tag",
      card.kind === "scope" ? right - LINE : right,
      TITLE_BASELINE,
      tag,
    ),
    text("subtitle", left, line(-1), subtitle),
    ...rows.flatMap(([name, value], row) => [
      text("name", left, line(row), name),
      text("value", right, line(row), value),
    ]),
    ...entries.map(({ title }, row) =>
      text("entry", left, line(rows.length + row), entryText(title), row),
    ),
    card.kind === "scope"
      ? svg`<path class="graph-chevron" d="M${width - 15} 8l4 4-4 4" />`
      : nothing,
    card.moreAbove ? moreBadge(card.moreAbove, width, -9) : nothing,
    card.moreBelow ? moreBadge(card.moreBelow, width, height + 9) : nothing,
  ];
  render(parts, element);
}

/** @param {Card} card */
function isPill({ kind }) {
  return kind === "input" || kind === "output" || kind === "outside";
}

/**
 * Just inside the card's border, and square at the bottom when there is more under it.
 * @param {number} width
 * @param {boolean} hasBody
 */
function headerOutline(width, hasBody) {
  const [r, right] = [RADIUS - 0.5, width - 0.5];
  const [bottom, s] = hasBody ? [HEADER, 0] : [HEADER - 0.5, r];
  const corner = (/** @type {number} */ size, /** @type {number} */ dx, /** @type {number} */ dy) =>
    `a${size} ${size} 0 0 1 ${dx * size} ${dy * size}`;
  const top = `M.5 ${0.5 + r}${corner(r, 1, -1)}H${right - r}${corner(r, 1, 1)}`;
  return `${top}V${bottom - s}${corner(s, -1, 1)}H${0.5 + s}${corner(s, -1, -1)}z`;
}

/**
 * @param {number} count
 * @param {number} right
 * @param {number} y
 */
function moreBadge(count, right, y) {
  const text = `+${count}`;
  const width = 12 + 6.5 * text.length;
  return svg`<g class="graph-more" data-more="1" transform="translate(${right - width / 2 - 2} ${y})">
    <rect x=${-width / 2} y="-7" width=${width} height="14" rx="7" /><text y="3.5">${text}</text>
  </g>`;
}
