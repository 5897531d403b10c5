// Decodes what html_document.py and outline_encoding.py have compressed.

const DIFFERENCE_OFFSET = 128; // as in outline_encoding.py

export function decompressBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

export async function importCompressedModule(text) {
  const url = URL.createObjectURL(new Blob([await decompressBase64(text)], { type: "text/javascript" }));
  await import(url);
  URL.revokeObjectURL(url);
}

// Replaces the quantized coordinates of a panel's traces with arrays, in place.
export function expandOutlines({ figure }) {
  for (const value of figure?.data?.flatMap(({ x, y }) => [x, y]) ?? []) {
    if (value?.rows?.$ === "QuantizedRows") value.rows = expandRows(value.rows);
  }
}

function expandRows({ lows, steps, byte_planes: { shape: [, rowCount, rowLength], data: bytes } }) {
  const data = new Float64Array(rowCount * rowLength);
  for (let row = 0; row < rowCount; row++) {
    let difference = 0;
    let level = 0;
    for (let index = row * rowLength; index < (row + 1) * rowLength; index++) {
      difference += bytes[index] + 256 * bytes[data.length + index] - DIFFERENCE_OFFSET;
      level = (level + difference) & 0xffff;
      data[index] = lows.data[row] + steps.data[row] * level;
    }
  }
  return { $: "Array", shape: [rowCount, rowLength], data };
}
