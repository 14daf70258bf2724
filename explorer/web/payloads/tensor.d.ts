// One tensor.

import type { Bytes, Place, Remote, WideNumber } from "./remote.js";
import type { DownloadView } from "./views.js";

/**
 * Rows and columns run along `axes`, with the others fixed by `at`. Without axes, the elements are
 * wrapped into rows of `wrap`.
 */
export interface Plane {
  at: number[];
  axes: number[];
  wrap: number;
}

/** What is known once the values have been found. */
export interface Preparation {
  hasValues: boolean;
  isComplete: boolean;
  storage: string;
  problem: string | null;
}

export interface Figure {
  label: string;
  text: string;
  /** Where the first of what it counts is. */
  first?: { at: WideNumber[]; text: string };
}

export interface Bar {
  range: string;
  count: number;
  text: string;
}

export interface Histogram {
  bars: Bar[];
  ticks: string[];
  /** What is counted, such as "Length ", unless it is the values themselves. */
  of: string;
}

export interface HeatMap {
  /** Row by row: 0 to `highest`, one more for NaN or infinity, and two more for no value. */
  levels: Bytes;
  highest: number;
  /** Rows and columns of pixels. */
  size: number[];
  /** How many of the slice's rows and columns each pixel stands for. */
  steps: number[];
  /** For each pixel in turn, the row and then the column of the cell whose value it shows. */
  shownCells: Float64Array;
  low: string;
  high: string;
  signs: "negative" | "both" | "positive";
  hasNonFinite: boolean;
}

interface TensorActions {
  prepare(): Preparation;
  statistics(): Figure[];
  histogram(): Histogram;
  /** `rows` and `columns` are each a start and a stop. */
  cells(args: { plane: Plane; rows: number[]; columns: number[] }): (string | null)[][];
  cell(args: {
    plane: Partial<Plane>;
    row: number;
    column: number;
  }): { position: string; text: string; place: Place; note: string } | null;
  heat_map(args: { plane: Plane }): HeatMap;
}

export interface TensorView extends Remote<"tensor", TensorActions> {
  label: string;
  shape: WideNumber[];
  isNumeric: boolean;
  /** About how long a value is when spelt. */
  characters: number;
  size: string;
  place: Place;
  save: DownloadView;
}
