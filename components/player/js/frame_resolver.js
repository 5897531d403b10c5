// Resolves the value types of frame_values.py to their value in one frame.

const ANIMATED_TYPES = ["PerFrameArray", "GrowingSeries", "GrowingBand"];

// Returns 0 if every element of `sortedValues` exceeds `limit`.
export function findLastIndexAtMost(sortedValues, limit) {
  return Math.max(0, sortedValues.findLastIndex(value => value <= limit));
}

export function isAnimated(node) {
  return ANIMATED_TYPES.includes(node?.$);
}

// Returns the branch of a conditional or piecewise node, with its contents unresolved.
export function selectBranch(node, frameIndex, options) {
  switch (node?.$) {
    case "ConditionalValue":
      return selectBranch(options[node.option] ? node.on : node.off, frameIndex, options);
    case "PiecewiseConstant":
      return selectBranch(node.values[findLastIndexAtMost(node.starts, frameIndex)], frameIndex, options);
    default:
      return node;
  }
}

export function resolveValue(node, frameIndex, options) {
  return resolveTree(node, frameIndex, options, resolveArray);
}

// Two frames with equal structures differ only in the contents of their animated arrays.
export function resolveStructure(node, frameIndex, options) {
  return resolveTree(node, frameIndex, options, summarizeArray);
}

function resolveTree(root, frameIndex, options, resolveLeaf) {
  const node = selectBranch(root, frameIndex, options);
  if (node === null || typeof node !== "object") return node;
  if (node.$) return resolveLeaf(node, frameIndex);
  if (Array.isArray(node)) return node.map(child => resolveTree(child, frameIndex, options, resolveLeaf));
  const resolved = {};
  for (const key in node) resolved[key] = resolveTree(node[key], frameIndex, options, resolveLeaf);
  return resolved;
}

function resolveArray(node, frameIndex) {
  switch (node.$) {
    case "Array":
      return node.data;
    case "PerFrameArray": {
      const rowLength = node.rows.shape[1];
      const rowIndex = node.index ? node.index.data[frameIndex] : frameIndex;
      return node.rows.data.subarray(rowIndex * rowLength, (rowIndex + 1) * rowLength);
    }
    case "GrowingBand":
      return Float64Array.from([...resolveArray(node.out, frameIndex), ...resolveArray(node.back, frameIndex).reverse()]);
    case "GrowingSeries": {
      const pastValues = node.values.data.subarray(node.starts?.data[frameIndex], node.counts.data[frameIndex]);
      const series = new Float64Array(pastValues.length + 1);
      series.set(pastValues);
      series[pastValues.length] = node.tips.data[frameIndex];
      return series;
    }
    default:
      throw new TypeError(`Unknown frame value type "${node.$}".`);
  }
}

function summarizeArray(node) {
  if (node.$ === "Array") return { hash: node.hash, length: node.data.length };
  return node.$ === "PerFrameArray" ? node.rows.shape[1] : 0;
}
