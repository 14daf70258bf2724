// What all of the parser's views have in common. This folder types what each view's `describe()`
// and actions return in Python, as it arrives here.

/** A range of one file's unwrapped bytes. */
export interface Place {
  file: string;
  start: number;
  end: number;
}

/** A number that is sent as text if it is not finite, or is an integer past 2^53. */
export type WideNumber = number | string;

export type Bytes = Uint8Array<ArrayBuffer>;

/** A key that only the type checker sees. */
declare const actions: unique symbol;

/** A view in the worker. `Actions` has a method for each of its actions. */
export interface Remote<Kind extends string = string, Actions = unknown> {
  kind: Kind;
  title: string;
  handle: number;
  /** Set by the page, when whatever draws the view has shown its title already. */
  titled?: boolean;
  [actions]?: Actions;
}

type ActionsOf<V extends Remote> = (V extends Remote<string, infer Actions> ? Actions : never) & {
  describe(): Omit<V, keyof Remote>;
};

export type Action<V extends Remote> = keyof ActionsOf<V> & string;

/** The keyword arguments of an action. */
export type Args<V extends Remote, A extends Action<V>> = ActionsOf<V>[A] extends (
  args: infer Given,
) => unknown
  ? Given & object
  : never;

export type Result<V extends Remote, A extends Action<V>> = ActionsOf<V>[A] extends (
  args: never,
) => infer Returned
  ? Returned
  : never;
