/** A value axis, linear or logarithmic, over any range that a double can hold. */

const LARGEST = 1e307;
const MARGIN = 0.06;

export class Scale {
  #log;
  #falling;
  #low;
  #high;

  /**
   * @param {number} low
   * @param {number} high
   * @param {{ log?: boolean, padded?: boolean, falling?: boolean }} [options]
   */
  constructor(low, high, { log = false, padded = false, falling = false } = {}) {
    this.#log = log;
    this.#falling = falling;
    const [from, to] = low <= high ? [this.#warp(low), this.#warp(high)] : [0, 1];
    const isFlat = to - from <= Math.abs(to) * 1e-13;
    const room = log ? 0.5 : Math.abs(to) / 2 || 1;
    const padding = padded ? (to - from) * MARGIN : 0;
    const margin = isFlat ? room : padding;
    this.#low = from - margin;
    this.#high = to + margin;
  }

  /**
   * From 0 at the bottom to 1 at the top, which on a falling scale is the lowest value.
   * @param {number} value
   */
  share(value) {
    const share = (this.#warp(value) - this.#low) / (this.#high - this.#low);
    return this.#falling ? 1 - share : share;
  }

  /** @param {number} share From 0 for the lowest value to 1 for the highest. */
  value(share) {
    const warped = this.#low + share * (this.#high - this.#low);
    return this.#log ? 10 ** warped : warped;
  }

  /**
   * Round values, about `wanted` of them.
   * @param {number} wanted
   */
  ticks(wanted) {
    const decades = this.#high - this.#low;
    if (!this.#log || decades < 0.8) return roundValues(this.value(0), this.value(1), wanted);
    const stride = Math.max(1, Math.round(decades / wanted));
    let digits = [1];
    if (decades * 2.4 <= wanted) digits = [1, 2, 5];
    else if (decades * 1.6 <= wanted) digits = [1, 3];
    const ticks = [];
    const lowest = Math.floor(this.#low / stride) * stride;
    for (let power = lowest; power <= this.#high; power += stride) {
      ticks.push(...digits.map((digit) => Number(`${digit}e${power}`)));
    }
    return ticks.filter((tick) => tick > 0 && tick >= this.value(0) && tick <= this.value(1));
  }

  /** @param {number} value */
  #warp(value) {
    const bounded = Math.max(-LARGEST, Math.min(value, LARGEST));
    return this.#log ? Math.log10(Math.max(bounded, Number.MIN_VALUE)) : bounded;
  }
}

/**
 * @param {number} low
 * @param {number} high
 * @param {number} wanted
 * @param {number} [finest] The least distance between two of them.
 */
export function roundValues(low, high, wanted, finest = 0) {
  const rough = Math.max((high - low) / wanted, finest);
  const power = 10 ** Math.floor(Math.log10(rough));
  const stride = power * ([1, 2, 5].find((digit) => rough <= digit * 1.4 * power) ?? 10);
  const first = Math.ceil(low / stride);
  const count = Math.min(Math.floor(high / stride) - first + 1, 4 * wanted) || 0;
  return Array.from({ length: count }, (_, i) => Number(((first + i) * stride).toPrecision(15)));
}
