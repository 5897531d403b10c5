// Decodes the output of `encode_message` in serialization.py.

const ARRAY_TYPES = { uint8: Uint8Array, int32: Int32Array, float32: Float32Array, float64: Float64Array };
const HEADER_BYTES = 4; // the length of the JSON

// Returns the message, with a typed array attached to each "Array" node as `data`.
export function decodeMessage(bytes) {
  const { buffer } = bytes.slice(); // copied, so that the arrays are aligned
  const jsonLength = new DataView(buffer).getUint32(0, true);
  const message = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, HEADER_BYTES, jsonLength)));

  function attachArrays(node) {
    if (node?.$ === "Array") {
      const length = node.shape.reduce((product, size) => product * size, 1);
      node.data = new ARRAY_TYPES[node.type](buffer, HEADER_BYTES + jsonLength + node.offset, length);
    } else if (node && typeof node === "object") {
      Object.values(node).forEach(attachArrays);
    }
  }

  attachArrays(message);
  return message;
}
