// A board, and the views on its cards.

import type { Bytes, Place, Remote, WideNumber } from "./remote.js";
import type { DownloadView, View } from "./views.js";

export type CardView = SeriesView | HistogramsView | MediaView;

/** What is known of a card before its view is made. */
export interface Listing {
  section: string;
  kind: CardView["kind"];
  title: string;
  runs: string[];
}

/** The runs and cards are left out if they are still those of the revision that was known. */
type Contents = { revision: number; complete: boolean; figures: string[] } & (
  | { runs: string[]; cards: Listing[] }
  | { runs?: undefined; cards?: undefined }
);

interface BoardActions {
  contents(args: { known: number | null }): Contents;
  card(args: { index: number }): CardView;
}

export interface BoardView extends Remote<"board", BoardActions> {
  sections: string[];
  download: DownloadView;
  whenEmpty: string;
}

/** Parallel arrays, as `Trace` in the parser describes them. */
export type Trace = Record<
  "point" | "x" | "y" | "smoothed" | "step" | "time" | "restarts",
  Float64Array
>;

export interface Line {
  run: string;
  count: number;
  /** The last value, which may not be finite. */
  last: Float64Array;
  points: Trace;
  notFinite: Trace;
  notFiniteCount: number;
  notPositiveCount: number;
  restartCount: number;
  restarts: number[];
}

interface SeriesActions {
  chart(args: {
    width: number;
    axis: string;
    smoothing: number;
    log: boolean;
    hidden: string[];
    zoom?: [number, number];
  }): { low: number; high: number; log: boolean; lines: Line[] };
  at_step(args: { step: number; runs: string[]; axis: string; smoothing: number }): Trace[];
  place(args: { run: string; point: number }): Place;
  table(args: { hidden: string[] }): View;
}

export type SeriesView = Remote<"series", SeriesActions>;

/** The histogram of one step. */
export interface Slice {
  point: number;
  step: number;
  time: WideNumber;
  total: number;
  counts: Float64Array;
  /** From the minimum, through the median, to the maximum. */
  percentiles: Float64Array;
}

export interface HistogramsChart {
  count: number;
  edges: Float64Array;
  slices: Slice[];
}

interface HistogramsActions {
  chart(): HistogramsChart;
  place(args: { point: number }): Place;
  table(): View;
}

export interface HistogramsView extends Remote<"histograms", HistogramsActions> {
  run: string;
}

/** One of the things that were logged at a step. */
export interface Exhibit {
  kind: "image" | "audio" | "text" | "table" | "note";
  text: string;
  data: Bytes;
  mime: string;
  rows: string[][];
}

interface MediaActions {
  at(args: { point?: number }): {
    count: number;
    point: number;
    step: WideNumber;
    time: WideNumber;
    place: Place;
    exhibits: Exhibit[];
  };
  table(): View;
}

export interface MediaView extends Remote<"media", MediaActions> {
  run: string;
}

interface RankingActions {
  table(args: {
    tag: string;
    by_best: boolean;
    lower_is_better: boolean;
    hidden_runs: string[];
  }): View;
}

export interface RankingView extends Remote<"ranking", RankingActions> {
  runs: string[];
  tags: { name: string; lowerIsBetter: boolean }[];
}
