// The views that `Context.draw` accepts, and the payloads of the simpler ones.

import type { BoardView, HistogramsView, MediaView, RankingView, SeriesView } from "./charts.js";
import type { GraphView } from "./graph.js";
import type { Bytes, Place, Remote, WideNumber } from "./remote.js";
import type { TensorView } from "./tensor.js";

/** Each is drawn by `views/KIND.js`. */
export type View =
  | import("./schema.js").DefinitionView
  | BoardView
  | DimensionsView
  | DownloadView
  | FactsView
  | GraphView
  | GroupView
  | HistogramsView
  | LaterView
  | LiveView
  | MediaView
  | OperatorView
  | OutlineView
  | OverlayView
  | PictureView
  | import("./rows.js").RowsView
  | RankingView
  | SeriesView
  | TableView
  | TensorView
  | TextView
  | TreemapView;

/** What to select, and what to show in the detail pane, for something that was clicked. */
export interface Inspection {
  place: Place | null;
  detail: View | null;
}

export interface Fact {
  label: string;
  value: string | number | View;
  place: Place | null;
  note: string;
  code: boolean;
}

export interface FactsView extends Remote<"facts"> {
  facts: Fact[];
  tiles: boolean;
}

export interface TextView extends Remote<"text"> {
  text: string;
  style: "plain" | "note" | "warning" | "code";
  place: Place | null;
}

export interface OperatorView extends Remote<"operator"> {
  text: string;
  /** From that of the site's operator reference. */
  address: string;
  linkText: string;
}

export interface GroupView extends Remote<"group", { choose(args: { index?: number }): number }> {
  views: View[];
  layout: "stack" | "row" | "fill" | "beside" | "folded" | "choice";
  /** Only for a choice that keeps in step with others, which alone has the action `choose`. */
  chosen?: number;
}

export interface LaterView extends Remote<"later", { make(): View }> {
  when: "drawn" | "opened";
  place?: Place | null;
  /** Set by the page, to have some other view's action make it. */
  maker?: { action: string; args: object };
  /** Set by the page, to have the detail pane enlarged for it. */
  isWide?: boolean;
}

export interface LiveView extends Remote<"live"> {
  view: View;
  /** It changes whenever `view` is a new one. */
  revision: number;
}

interface DimensionsActions {
  /** Returns what is wrong with the text, or nothing. */
  choose(args: { name: string; text: string }): string;
}

export interface DimensionsView extends Remote<"dimensions", DimensionsActions> {
  /** Each dimension's name, and its size, which is empty unless one has been chosen. */
  sizes: [string, string][];
  /** Why the model could not run with those sizes. */
  warnings: string[];
}

interface DownloadActions {
  read(args: { first: boolean; filters?: object }): Bytes;
  caveats(): { isWhole: boolean; messages: string[] };
}

export interface DownloadView extends Remote<"download", DownloadActions> {
  fileName: string;
  /** It draws on the whole document, so that any damage to that is a loss to it. */
  isExport?: boolean;
  /** Set by the page, when whatever draws the button can filter what it saves. */
  filters?: () => object;
}

export interface OverlayView extends Remote<"overlay"> {
  /** Each bar's label, and its share of the old values and of the new. */
  bars: [string, number, number][];
}

export interface Picture {
  data: Bytes;
  mime: string;
  alt: string;
}

export interface PictureView extends Remote<"picture"> {
  image: Picture;
  place: Place | null;
}

export interface Column {
  title: string;
  note: string;
  numeric: boolean;
  code: boolean;
  names: boolean;
  width: number;
}

export interface Cell {
  text: string;
  place?: Place | null;
  share?: WideNumber | null;
  image?: Picture | null;
  warning?: boolean;
}

export interface TableRow {
  index: number;
  cells: (string | number | Cell)[];
  place: Place | null;
}

/** Which rows of a table are shown, and in what order. */
export interface Arrangement {
  query: string;
  sort: number | null;
  descending: boolean;
}

/** What a search has to say besides its rows. */
export interface SearchNotes {
  /** The search's text, divided at the mistake. The rows are then those of the search before. */
  mistake?: { before: string; wrong: string; after: string; message: string };
  warnings?: string[];
}

export interface TableActions {
  rows(
    args: { start: number; count: number } & Arrangement,
  ): { total: number; rows: TableRow[] } & SearchNotes;
  detail(args: { index: number }): View | null;
}

export interface TableView extends Remote<"table", TableActions>, TableFacts {}

export interface TableFacts {
  columns: Column[];
  count: number;
  grows: boolean;
  /** More rows than this are not sorted. */
  mostSorted: number;
  hasDetail: boolean;
  hasImages: boolean;
  /** What a row is called, if there is to be a box that jumps to one. */
  unit: string | null;
  whenEmpty: string;
}

export interface OutlineRow {
  label: string;
  type: string;
  value: string;
  muted: boolean;
  depth: number;
  position: number;
  siblings: number;
  /** Null for a leaf. */
  expanded: boolean | null;
}

interface OutlineActions {
  rows(args: { start: number; count: number }): OutlineRow[];
  /** Returns the new number of rows. */
  expand(args: { index: number; open: boolean }): number;
  parent(args: { index: number }): number;
  inspect(args: { index: number }): Inspection;
}

export interface OutlineView extends Remote<"outline", OutlineActions> {
  count: number;
}

export interface Tile {
  label: string;
  bytes: number;
  /** Its size, in words. */
  text: string;
  count: number;
  share: number;
  place: Place | null;
  hasChildren: boolean;
  /** From 0 to 1, like `y`, `w` and `h`. */
  x: number;
  y: number;
  w: number;
  h: number;
}

interface TreemapActions {
  level(args: { path: string[] }): { tiles: Tile[] };
}

export interface TreemapView extends Remote<"treemap", TreemapActions> {
  total: number;
  totalText: string;
}
