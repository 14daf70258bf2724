/** From a scene to geometry: the size and position of each card, and the course of each edge. */

import { placeBlocks } from "./placer.js";

/** @import { Card, Scene } from "../../payloads/graph.js" */
/** @import { Answer, Lane } from "./worker.js" */

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */
/** @typedef {{ upper: number, lower: number, lanes: Lane[] }} Course */
/** @typedef {{ width: number, height: number, boxes: Box[], courses: Course[] }} Layout */

export const HEADER = 24;
export const LINE = 16;
export const PADDING = 9;
export const FONT_SIZES = { title: 12, text: 10.5 };
const CHAIN_GAP = 26;
const LABEL = 170;
const NARROWEST = 72;
const PORT_SPACING = 14;

/**
 * @param {Scene} scene
 * @param {AbortSignal} signal
 * @returns {Promise<Layout>}
 */
export async function layOut({ cards, edges, chains, mode }, signal) {
  if (!cards.length) return { width: 0, height: 0, boxes: [], courses: [] };
  const fontFamily = getComputedStyle(document.documentElement).getPropertyValue("--font");
  const boxes = cards.map(measurer(fontFamily));
  const blocks = chains.map((chain) => stack(chain, cards, boxes));
  // Boxes that lie side by side leave room for the shapes on their edges, which may come later.
  if (mode === "scopes") for (const block of blocks) block.width = Math.max(block.width, LABEL);
  const chainOf = new Map(chains.flatMap((chain, index) => chain.map((card) => [card, index])));
  const ends = edges.map(({ from, to, back }) => (back ? [to, from] : [from, to]));
  const spans = ends.map(
    (pair) => /** @type {[number, number]} */ (pair.map((card) => chainOf.get(card))),
  );
  const links = spans.filter(([upper, lower]) => upper !== lower);
  const placed = await placeBlocks({ blocks, links }, signal);

  const fed = new Set(links.map(([, lower]) => lower));
  for (const [index, chain] of chains.entries()) {
    const { x, top, bottom } = placed.blocks[index];
    const start = fed.has(index) || !links.length ? top : bottom - blocks[index].height;
    for (const box of chain.map((card) => boxes[card])) {
      box.x = x - box.width / 2;
      box.y += start;
    }
  }
  const courses = plotCourses(ends, spans, boxes, placed);
  spreadPorts(courses, boxes);
  return { width: placed.width, height: placed.height, boxes, courses };
}

/** @param {Card} card */
export function lineCount({ subtitle, rows, entries }) {
  return (subtitle ? 1 : 0) + rows.length + entries.length;
}

/** @param {string} title */
export function entryText(title) {
  const name = title.slice(title.lastIndexOf("/") + 1);
  return `${name.length > 30 ? `…${name.slice(-29).toWellFormed()}` : name} ›`;
}

/**
 * @param {string} fontFamily
 * @returns {(card: Card) => Box}
 */
function measurer(fontFamily) {
  const ruler = (/** @type {string} */ font) => {
    const pen = /** @type {CanvasRenderingContext2D} */ (
      document.createElement("canvas").getContext("2d")
    );
    pen.font = `${font} ${fontFamily}`;
    return (/** @type {string} */ text) => pen.measureText(text).width;
  };
  const title = ruler(`600 ${FONT_SIZES.title}px`);
  const text = ruler(`${FONT_SIZES.text}px`);
  return (card) => {
    const widest = Math.max(
      title(card.title) +
        (card.kind === "scope" ? LINE : 0) +
        (card.tag ? LINE + text(card.tag) : 0),
      text(card.subtitle),
      ...card.rows.map(([name, value]) => text(name) + PADDING + text(value)),
      ...card.entries.map((entry) => text(entryText(entry.title))),
    );
    const lines = lineCount(card);
    const width = Math.max(NARROWEST, Math.ceil(widest) + 2 * PADDING);
    return { x: 0, y: 0, width, height: HEADER + (lines ? lines * LINE + 6 : 0) };
  };
}

/**
 * Put a chain's boxes one under another, its operations and scopes all as wide, and give the size of the whole.
 * @param {number[]} chain
 * @param {Card[]} cards
 * @param {Box[]} boxes
 */
function stack(chain, cards, boxes) {
  const width = Math.max(...chain.map((card) => boxes[card].width));
  let y = 0;
  for (const card of chain) {
    if (["operation", "scope"].includes(cards[card].kind)) boxes[card].width = width;
    boxes[card].y = y;
    y += boxes[card].height + CHAIN_GAP;
  }
  return { width, height: y - CHAIN_GAP };
}

/**
 * An edge drops straight through each lane, and bends only between layers, so it crosses no card.
 * @param {number[][]} ends
 * @param {[number, number][]} spans The chains of those ends.
 * @param {Box[]} boxes
 * @param {Answer} placed
 * @returns {Course[]}
 */
function plotCourses(ends, spans, boxes, placed) {
  const passes = placed.links.values();
  return ends.map(([upper, lower], index) => {
    const [first, last] = spans[index].map((chain) => placed.blocks[chain]);
    const [leaves, arrives] = [boxes[upper].y + boxes[upper].height, boxes[lower].y];
    const inChain = first === last;
    const lanes = [
      { x: first.x, top: leaves, bottom: inChain ? leaves : first.bottom },
      ...(inChain ? [] : (passes.next().value ?? [])),
      { x: last.x, top: arrives - PADDING, bottom: arrives },
    ];
    return { upper, lower, lanes };
  });
}

/**
 * Give each edge its own point on a card's side, in the order that keeps them from crossing.
 * @param {Course[]} courses
 * @param {Box[]} boxes
 */
function spreadPorts(courses, boxes) {
  for (const [end, own, next] of /** @type {const} */ ([
    ["upper", 0, 1],
    ["lower", -1, -2],
  ])) {
    const laneAt = (/** @type {Course} */ course, /** @type {number} */ index) =>
      /** @type {Lane} */ (course.lanes.at(index));
    for (const [card, sharing] of Map.groupBy(courses, (course) => course[end])) {
      const step = Math.min(PORT_SPACING, (boxes[card].width - 2 * PADDING) / sharing.length);
      sharing.sort((one, other) => laneAt(one, next).x - laneAt(other, next).x);
      for (const [index, course] of sharing.entries()) {
        laneAt(course, own).x += (index - (sharing.length - 1) / 2) * step;
      }
    }
  }
}
