// Schemas, the site's and those that the visitor brings.

import type { Bytes, Remote } from "./remote.js";

/** The files of one schema, each by name. */
export interface SchemaFiles {
  texts: Record<string, string>;
  sets: Record<string, Bytes>;
}

export interface SchemaProblem {
  file: string;
  /** From 1, or 0 if it has none. */
  line: number;
  message: string;
  /** The file was left out. Otherwise only an import is missing. */
  is_error: boolean;
}

export interface SchemaContents {
  formats: { id: string; title: string }[];
  messages: string[];
  /** By import path, with those inside descriptor sets. */
  files: string[];
  /** The imports that were not found. */
  missing: string[];
  problems: SchemaProblem[];
}

interface SchemaActions {
  contents(): SchemaContents;
  definition(args: { name: string }): DefinitionView;
}

export interface SchemaView extends Remote<"schema", SchemaActions> {
  key: string;
}

/** A field, or without the last three an enum's value. */
export interface DefinitionRow {
  number: number;
  name: string;
  meaning: string;
  notes: string[];
  isMarked: boolean;
  type?: string;
  /** The message or enum that its type leads to. */
  typeName?: string | null;
  wireType?: string;
}

export interface DefinitionView extends Remote<"definition"> {
  schema: SchemaView;
  isEnum: boolean;
  meaning: string;
  file: string;
  line: number;
  rows: DefinitionRow[];
}
