// A graph of operations, which is sent one scene at a time.

import type { Place, Remote } from "./remote.js";
import type { Inspection } from "./views.js";

export type Mode = "whole" | "scopes" | "nearby";

export interface GraphLink {
  graph: number;
  title: string;
}

export interface Card {
  kind: "operation" | "input" | "output" | "constant" | "scope" | "outside";
  vertex: number;
  name: string;
  title: string;
  /** Small print beside the title. */
  tag: string;
  subtitle: string;
  family: string;
  rows: [string, string][];
  entries: GraphLink[];
  scope?: string;
  /** How many blocks that are alike it stands for. `scope` is the first. */
  repeats?: number;
  /** Neighbours that are not in the scene, as is `moreBelow`. */
  moreAbove?: number;
  moreBelow?: number;
}

export interface Edge {
  from: number;
  to: number;
  /** It closes a cycle, so it runs upwards. */
  back: boolean;
  control: boolean;
  count: number;
  label: string;
}

export interface Scene {
  cards: Card[];
  edges: Edge[];
  chains: number[][];
  mode: Mode;
  modes: Mode[];
  scope: string;
  /** If the scope is in a repeated block: each instance, and the same scope in that one. */
  instances: { title: string; scope: string }[];
  /** Whether every repeat is drawn; null if there are none. */
  unfold: boolean | null;
  /** Whether shape arithmetic is drawn; null if there is none. */
  arithmetic: boolean | null;
  note: string;
  /** The card to open on. */
  start: number | null;
}

/** A vertex, and the graph that it is in. */
export interface Match extends GraphLink {
  vertex: number;
  /** The vertex on whose card it is drawn. */
  host: number;
  name: string;
  op: string;
}

export interface Found {
  total: number;
  matches: Match[];
}

interface GraphActions {
  scene(args: {
    graph: number;
    mode: Mode | null;
    scope: string;
    focus: number | null;
    unfold?: boolean;
    arithmetic?: boolean;
  }): Scene;
  search(args: { graph: number; query: string }): Found;
  locate(args: { graph: number; place: Place }): Match | null;
  change(args: { index: number }): Pick<Match, "graph" | "title" | "vertex" | "host">;
  inspect(args: { graph: number; vertex: number }): Inspection;
}

export interface GraphView extends Remote<"graph", GraphActions> {
  /** How many vertices are marked, if it compares two graphs. Only then has it `change`. */
  changes?: number;
  graphs: (GraphLink & { group: string })[];
  trail: GraphLink[];
}
