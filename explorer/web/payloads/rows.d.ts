// The table of rows: records, Examples, or the messages of a repeated field.

import type { Remote } from "./remote.js";
import type { DownloadView, TableActions, TableFacts } from "./views.js";

export interface ColumnChoice {
  path: string[];
  name: string;
  type: string;
  isShown: boolean;
}

export interface Completion {
  text: string;
  type: string;
  /** All that is before the cursor once this is taken. */
  before: string;
}

export interface Bar {
  label: string;
  count: number;
  /** The count, in words. */
  text: string;
  filter: string;
}

export interface ColumnFigures {
  figures: [label: string, text: string][];
  hasEstimates: boolean;
  barsOf: string;
  bars: Bar[];
}

export interface Statistics {
  /** By title. Null for a column that has no values of its own. */
  columns: Record<string, ColumnFigures | null>;
  duplicates: string;
}

interface RowsActions extends TableActions {
  choices(): ColumnChoice[];
  choose(args: { paths: string[][] | null }): null;
  complete(args: { before: string; after: string }): Completion[];
  narrow(args: { query: string; filter: string }): string;
  statistics(args: { query: string }): Statistics;
}

export interface RowsView extends Remote<"rows", RowsActions>, TableFacts {
  /** Whether all the rows have been found. */
  isRead: boolean;
  /** Whether statistics are quick enough to start unasked. */
  isSmall: boolean;
  /** For each column, the full name of its definition. */
  references: (string | null)[];
  /** How many top-level names have no column. */
  hidden: number;
  saves: DownloadView[];
}
