// The messages that pass between the page (bridge.js) and the parser's worker (worker.js).

export interface Manifest {
  /** The digest of the schemas that the tables were made from. */
  schema: string;
  /** Pyodide's folder. Like every address here, it is relative to the manifest. */
  runtime: string;
  /** Python's memory with the parser imported, compressed with zstd, if the build could take it. */
  snapshot: { address: string; size: number } | null;
  packageIndex: import("../vendor/pyodide.js").Lockfile;
  /** Python package to wheel, fetched at the start. */
  wheels: Record<string, string>;
  /** Python package to wheel, fetched by the first import or by a preload. */
  onDemand: Record<string, string>;
  /** Those of `onDemand` that only one family of formats uses, and idle time does not fetch. */
  neverPreloaded: string[];
  /** The bytes in each large file that is fetched at the start, by its address. */
  sizes: Record<string, number>;
}

/** A file on the page's own origin, which is read by ranges. */
export interface ServedFile {
  url: string;
  size: number;
  /** `wirebook open` serves it, and so notices changes and can join ranges in one answer. */
  isLive: boolean;
  /** How a static host's answers must describe it, or else it has been replaced. */
  version?: string;
}

export interface NamedFile {
  name: string;
  blob: Blob | ServedFile;
}

/** Without its blob while that is withheld. */
export interface OfferedFile {
  name: string;
  blob?: NamedFile["blob"];
}

export interface Progress {
  label: string;
  done: number;
  total: number | null;
}

export interface Stats {
  heapBytes: number;
  bytesRead: number;
  /** How many views the worker holds for the page. */
  viewsHeld: number;
}

/** What is known of some files besides their names. */
export interface Found {
  /** They are a folder's, even if there is only one. */
  isFolder: boolean;
  /** The pattern that chose them, if one did. */
  pattern: string | null;
  /** What could not be listed. */
  problems: object[];
}

/** What the user has said about the files. The first three are the command line's options. */
export interface OpenOptions extends Partial<Found> {
  as?: string;
  item?: string;
  layers?: string;
  /** The definitions on the page where they were dropped, the one in view first. */
  page?: string[];
  /** The handles of the visitor's schemas. Of those that fit equally, the first is used. */
  schemas?: number[];
}

/** How files were handed over. `Way` in the parser says more. */
export type Way = "schemas" | "drop" | "paste" | "choice";

export type Question =
  | { kind: "start"; manifestUrl: string }
  | { kind: "open"; files: OfferedFile[]; options: OpenOptions; key?: number }
  | { kind: "supply"; key: number; blobs: NamedFile["blob"][] }
  | { kind: "find_schemas"; files: OfferedFile[]; options: { way: Way } }
  | { kind: "link"; files: NamedFile[]; options: { key: string; parsed: unknown[] } }
  | { kind: "close"; handle: number | string }
  | { kind: "call"; json: string }
  | { kind: "preload" }
  | { kind: "stats" };

export type Request =
  ((Question | { kind: "cancel" }) & { id: number }) | { kind: "release"; handles: number[] };

export type Reply =
  | { kind: "stage"; name: string }
  | { kind: "alive"; lock: string }
  | { kind: "progress"; id: number; progress: Progress }
  | { kind: "result"; id: number; json: string; buffers: ArrayBuffer[]; handles: number[] }
  | { kind: "error"; id: number; message: string; detail: string }
  | { kind: "crash"; message: string; detail: string };
