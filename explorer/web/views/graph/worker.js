/** The layout worker: places chains of boxes in layers, and says where edges pass between them. */

import dagre from "../../vendor/dagre.js";

/** @typedef {{ width: number, height: number }} Block */
/** @typedef {{ blocks: Block[], links: [number, number][] }} Request Links form no cycle. */

/**
 * A stretch of one layer that a block or a passing edge has to itself.
 * @typedef {{ x: number, top: number, bottom: number }} Lane
 */

/** @typedef {{ width: number, height: number, blocks: Lane[], links: Lane[][] }} Answer */

const SPACING = { nodesep: 24, edgesep: 16, ranksep: 34, marginx: 40, marginy: 28 };
const MOST_LOOSENED = 70;

/**
 * @param {Request} request
 * @returns {Answer}
 */
function place({ blocks, links }) {
  const graph = new dagre.graphlib.Graph().setGraph({ ...SPACING });
  for (const [index, block] of blocks.entries()) graph.setNode(String(index), { ...block });
  for (const [from, to] of links) graph.setEdge(String(from), String(to), {});
  dagre.layout(graph);

  const centres = blocks.map((_, index) => graph.node(String(index)));
  /** @type {Map<number, number>} Each layer's height, by its centre. */
  const layers = new Map();
  for (const { y, height } of centres) layers.set(y, Math.max(height, layers.get(y) ?? 0));
  const lane = (/** @type {{ x: number, y: number }} */ { x, y }) => {
    const half = (layers.get(y) ?? 0) / 2;
    return { x, top: y - half, bottom: y + half };
  };
  const passes = links.map(([from, to]) => {
    /** @type {{ x: number, y: number }[]} */
    const points = graph.edge(String(from), String(to)).points.slice(1, -1);
    return points.filter(({ y }) => layers.has(y)).map(lane);
  });
  const { width, height } = graph.graph();
  return loosen({ width, height, blocks: centres.map(lane), links: passes }, links);
}

/**
 * Move layers apart where edges cross far sideways between them, or those would merge into a rule.
 * @param {Answer} placed
 * @param {[number, number][]} links
 */
function loosen(placed, links) {
  const lanes = [...placed.blocks, ...placed.links.flat()];
  /** @type {Map<number, number>} The furthest that an edge moves to enter each layer, by its top. */
  const reach = new Map(lanes.map(({ top }) => [top, 0]));
  for (const [index, [from, to]] of links.entries()) {
    let { x } = placed.blocks[from];
    for (const lane of [...placed.links[index], placed.blocks[to]]) {
      reach.set(lane.top, Math.max(reach.get(lane.top) ?? 0, Math.abs(lane.x - x)));
      x = lane.x;
    }
  }
  let total = 0;
  const shifts = new Map();
  for (const [top, distance] of [...reach].sort(([one], [other]) => one - other)) {
    total += Math.min(MOST_LOOSENED, Math.floor(distance / 12));
    shifts.set(top, total);
  }
  for (const lane of lanes) {
    lane.bottom += shifts.get(lane.top);
    lane.top += shifts.get(lane.top);
  }
  return { ...placed, height: placed.height + total };
}

// A failure is thrown, and so reaches the page as the worker's error event.
self.onmessage = (event) => self.postMessage(place(event.data));
