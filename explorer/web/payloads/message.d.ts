// The Message tab, and changing a file.

import type { DocumentView, FoldingActions, FoldingRow, TreeView } from "./document.js";
import type { Place, Remote } from "./remote.js";
import type { DownloadView, Picture } from "./views.js";

export type Syntax = "json" | "text";

/** Its text is `label`, `value`, `summary`, `after` and `note`, in that order. */
export interface MessageLine extends FoldingRow {
  indent: number;
  style: "string" | "number" | "name" | "";
  /** What stands between the brackets while it is folded. */
  summary: string;
  after: string;
  note: string;
  image: Picture | null;
}

interface MessageActions extends FoldingActions<MessageLine> {
  unfold_all(args: { open: boolean }): number;
}

export interface MessageView extends Remote<"message", MessageActions> {
  file: string;
  rowCount: number;
  syntax: Syntax;
  /** An inferred `.proto` file, if the file has no schema. */
  schema: DownloadView | null;
}

/** The kind of value that a field takes. */
export interface ValueForm {
  path: string;
  type: string;
  meaning: string;
  isMessage: boolean;
  example: string;
  /** An enum's values, or true and false. */
  words: string[];
  fieldNames: string[];
}

export interface NewField extends ValueForm {
  id: string;
  /** Null unless it is a map. */
  keyType: string | null;
}

/** With `field`, it is the value of a new field, and otherwise of the item itself. */
export interface Typed {
  text: string;
  field?: string;
  key?: string;
}

interface EditorActions {
  /** `isRewritten` if the text would not give back the very bytes that are there. */
  value(): ValueForm & { text: string; isRewritten: boolean };
  /** Without a schema there are no `fields`, and a new one goes by its number. */
  additions(): { path: string; fields: NewField[] | null; number: string };
  preview(args: Typed): TreeView;
  set(args: Typed): DocumentView;
  remove(): DocumentView;
}

export interface EditorView extends Remote<"editor", EditorActions> {
  canSet: boolean;
  canAdd: boolean;
  canRemove: boolean;
}

interface EditsActions {
  undo(): DocumentView;
  redo(): DocumentView;
  mark_saved(): null;
}

/** What has been done to a document's file since it was opened. */
export interface EditsView extends Remote<"edits", EditsActions> {
  canUndo: boolean;
  canRedo: boolean;
  isEmpty: boolean;
  /** Of what was changed last. */
  place: Place | null;
  file: DownloadView;
  /** For the whole message; null in a stream. */
  editor: EditorView | null;
}
