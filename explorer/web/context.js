/**
 * What a view module may rely on. `views/KIND.js` exports `draw(view, context)`, which returns an
 * element at once and fills it in as answers arrive.
 */

/** @import { Action, Args, Place, Remote, Result } from "./payloads/remote.js" */
/** @import { View } from "./payloads/views.js" */

/** @typedef {{ label: string, done: number, total: number | null }} Progress */

/** @typedef {{ signal?: AbortSignal, onProgress?: (progress: Progress) => void }} CallOptions */

/**
 * @typedef {<V extends Remote, A extends Action<V>>(view: V, action: A, args?: Args<V, A>, options?: CallOptions) => Promise<Result<V, A>>} Call
 */

/**
 * @typedef {object} Events
 * @property {Place | null} selection The one selection changed, in this view or any other.
 * @property {Progress} progress The file's analysis advanced; a few times a second at most.
 * @property {undefined} settled The analysis ended or was paused, or a view called `revise`, so
 *   describe again.
 * @property {undefined} theme The colours changed, so repaint any canvas.
 */

/**
 * @typedef {object} Context
 * @property {AbortSignal} signal Aborts when the view goes away.
 * @property {Call} call
 *   Runs an action in the worker, counting as `busy`. Rejects with an AbortError once the view
 *   has gone away. Draw or `keep` any view in the result at once, or the worker lets go of it.
 * @property {<T>(work: Promise<T>) => Promise<T>} busy
 *   Keeps `aria-busy` on until the work ends. A failure that nobody catches is shown to the user,
 *   so a caller that has nothing to add may drop the promise.
 * @property {<T>(work: Promise<T>) => Promise<T>} drawing
 *   Like `busy`, for quick work without which the view would look empty.
 * @property {() => Promise<void>} drawn Resolves when all `drawing` work in this context is done.
 * @property {(view: View) => HTMLElement} draw Draws a nested view, which lives as long as this one.
 * @property {(value: unknown) => void} keep Keeps every view within the value usable for as long as
 *   this context lasts, as `draw` does for what it draws.
 * @property {(signal: AbortSignal) => Context} until A context that also ends with the signal, for
 *   nested views that get replaced.
 * @property {(place: Place | null) => void} select Sets the one selection and fills the inspector.
 * @property {() => Place | null} selection
 * @property {() => boolean} isPaused Whether the analysis has stopped short of the file's end.
 * @property {(options?: CallOptions) => Promise<string[]>} damage
 *   Reads the file to its end, and says what errors it has.
 * @property {(view: View | null) => void} showDetail Fills, or closes, the detail pane.
 * @property {(fullName: string) => unknown} reference A link or button to a definition's reference.
 * @property {string} operators The address of the site's operator reference, or empty without one.
 * @property {<K extends keyof Events>(event: K, listener: (value: Events[K]) => void) => void} on
 *   Listens until the view goes away.
 * @property {() => void} revise Tells every view that a choice has changed what the parser says.
 * @property {(fileName: string, blob: Blob) => void} save
 * @property {(blob: Blob) => string} objectUrl An address that is revoked when the view goes away.
 * @property {(message: string) => void} announce Says something briefly, also to screen readers.
 */

/**
 * @param {Place | null | undefined} one
 * @param {Place | null | undefined} other
 */
export function samePlace(one, other) {
  if (!one || !other) return false;
  return one.file === other.file && one.start === other.start && one.end === other.end;
}

/**
 * Select something that has no detail, and so close that of whatever was selected before.
 * @param {Context} context
 * @param {Place | null} place
 */
export function selectAlone(context, place) {
  context.showDetail(null);
  context.select(place);
}

/**
 * Whether a rejection only means that nobody wants the answer any more.
 * @param {unknown} error
 */
export function isAbort(error) {
  return error instanceof Error && error.name === "AbortError";
}
