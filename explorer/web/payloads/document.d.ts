// The open document and its files' trees, which the shell draws itself.

import type { EditorView, EditsView, MessageView, Syntax } from "./message.js";
import type { Bytes, Place, Remote } from "./remote.js";
import type { SchemaView } from "./schema.js";
import type { DownloadView, LaterView, PictureView, View } from "./views.js";

export type { SchemaView };

export interface Problem {
  severity: "error" | "warning";
  code: string;
  message: string;
  file: string | null;
  layer: string | null;
  offset: number | null;
  path: string | null;
  line: number | null;
  column: number | null;
  place: Place | null;
}

/** The first of some problems that say the same thing about different places. */
export interface RepeatedProblem extends Problem {
  count: number;
  /** How many problems the line stands for. More than `count` for "50 more are not listed". */
  total: number;
  repeats: Problem[];
}

/** What reading on may add to. */
export interface Status {
  problems: RepeatedProblem[];
  /** What the file's layers say, such as the status of a call. */
  facts: string[];
  done: boolean;
}

/** One thing that a folder or an archive holds. */
export interface Item {
  path: string;
  title: string;
  isReadable: boolean;
  isOpen: boolean;
}

/** Everything that a file could be read as. */
export interface Offer {
  formats: { id: string; title: string }[];
  likely: string[];
  messages: string[];
  layers: string[];
}

/** What the inspector says about a field. */
export interface Selection {
  place: Place;
  label: string;
  path: string;
  type: string;
  wireType: string | null;
  number: number | null;
  value: string;
  meaning: string;
  reference: string | null;
  runs: { role: string; start: number; end: number }[];
  guess: boolean;
  interpretations: { id: string; label: string; value: string; chosen: boolean }[];
  /** What the user calls it. Null if a schema names it, or it is not a field. */
  name: string | null;
  picture: PictureView | null;
  /** Null if it cannot be changed. */
  editor: EditorView | null;
  detail: LaterView | null;
  /** Of the entry that it refers to. */
  target: Place | null;
  /** Null unless something can refer to it. */
  /** All the messages at its path, if it is a message field that repeats. */
  table: LaterView | null;
  referrers: LaterView | null;
  saves: DownloadView[];
}

interface DocumentActions {
  /**
   * A document, to show instead, if some file is not what its name suggested. Null if it has
   * stopped short of a large download that the user has not asked for.
   */
  analyse(args: { is_asked: boolean }): (Status & { tabs: LaterView[] }) | DocumentView | null;
  follow(args: { logs: object[]; item?: string }): "same" | "grown" | "rewritten";
  status(): Status;
  /** `other` is an open document, or the path of another item in this one's folder. */
  compared_with(args: { other: { $view: number | string } | string; is_newer: boolean }): View;
  listing(): Pick<DocumentView, "size" | "sizeText" | "files" | "looseFiles">;
  damage(): string[];
  places_for(args: { names: string[] }): string[] | null;
  readings(): Offer;
  tree(args: { file: string }): TreeView;
  message(args: { file: string; syntax: Syntax }): MessageView;
  size_map(args: { file: string }): View;
  search(args: { file: string; query: string }): View;
  inspect(args: { place: Place }): Selection;
}

export interface DocumentView extends Remote<"document", DocumentActions>, Status {
  name: string;
  size: number;
  sizeText: string;
  format: string;
  formatTitle: string;
  formatPage: string | null;
  message: string | null;
  layers: string[];
  alternatives: string[];
  reasons: string[];
  notice: string | null;
  /** Readings that tie, with the one in use first. Empty unless the user must choose. */
  rivals: { as: string; title: string; layers: string }[];
  /** Of the open item; null for a single file. */
  path: string | null;
  /** Why that item was preferred, as a clause that starts with `which`. */
  why: string;
  items: Item[];
  /** Files that are only part of an item. */
  looseFiles: string[];
  files: { name: string; sizeText: string }[];
  main: string;
  /** It holds edits that are in no file. */
  isUnsaved: boolean;
  /** Its files may grow on the server, and the page should keep asking. */
  isFollowed: boolean;
  /** Null if it is read with the site's schemas. */
  ownSchema: SchemaView | null;
  /** Whether its format has views of its own. */
  hasLens: boolean;
  /** Null if its main file cannot be changed. */
  edits: EditsView | null;
  tabs: LaterView[];
  tree: TreeView;
}

export interface FoldingRow {
  index: number;
  depth: number;
  label: string;
  value: string;
  place: Place;
  /** Null for a leaf. */
  expanded: boolean | null;
  position: number;
  siblings: number;
  parent: number | null;
  guess: boolean;
  damaged: boolean;
  muted: boolean;
}

export interface TreeRow extends FoldingRow {
  type: string;
  tint: number;
}

/** An action that returns a number gives the new number of rows. */
export interface FoldingActions<Row> {
  rows(args: { start: number; count: number }): { total: number; rows: Row[] };
  expand(args: { index: number; open: boolean }): number;
  select(args: { index: number }): Selection;
  reveal(args: { start: number; end: number | null }): { total: number; index: number };
}

export interface FoldingView extends Remote<string, FoldingActions<FoldingRow>> {
  rowCount: number;
}

interface TreeActions extends FoldingActions<TreeRow> {
  hex(args: { offset: number; length: number }): { bytes: Bytes; roles: Bytes; tints: Bytes };
  read_as(args: { place: Place; interpretation: string }): number;
  rename(args: { place: Place; name: string }): number;
}

export interface TreeView extends Remote<"tree", TreeActions> {
  file: string;
  size: number;
  rowCount: number;
}
