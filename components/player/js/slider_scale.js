// Converts between a slider's values and the positions of its range input.

const SIGNIFICANT_DIGITS = 3;
const KEY_MANTISSAS = [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9];

// Positions run from 0 to `maxPosition`. `keyStops` are the values that the arrow keys visit.
export function createScale({ low, high, stops }) {
  return stops ? createDiscreteScale(stops) : createLogScale(low, high);
}

// Returns the nearest stop beyond `value` in `direction` (±1), or `value` if there is none.
export function findAdjacentStop(stops, value, direction) {
  return (direction > 0 ? stops.find(stop => stop > value) : stops.findLast(stop => stop < value)) ?? value;
}

function createDiscreteScale(stops) {
  return {
    maxPosition: stops.length - 1,
    step: 1,
    keyStops: stops,
    toValue: position => stops[position],
    toPosition: value => Math.max(0, stops.findLastIndex(stop => stop <= value)),
  };
}

function createLogScale(low, high) {
  const keyStops = [];
  for (let exponent = Math.floor(Math.log10(low)); exponent <= Math.log10(high); exponent++) {
    keyStops.push(...KEY_MANTISSAS.map(mantissa => Number(`${mantissa}e${exponent}`)));
  }
  return {
    maxPosition: 1,
    step: "any",
    keyStops: keyStops.filter(stop => low <= stop && stop <= high),
    toValue: position => Number((low * (high / low) ** position).toPrecision(SIGNIFICANT_DIGITS)),
    toPosition: value => Math.max(0, Math.min(1, Math.log(value / low) / Math.log(high / low))),
  };
}
