// A field over the map, drawn as a glow with contour lines.

const CELL = 5; // pixels
const LEVELS = [0.1, 0.22, 0.34, 0.46, 0.58, 0.7, 0.82];

// `sources` are [x, y, strength], in pixels.
export function drawSurface(pen, { width, height }, sources, blur, colour, opacity) {
  if (!sources.length) return;
  const columns = Math.ceil(width / CELL) + 1;
  const rows = Math.ceil(height / CELL) + 1;
  const heights = spread(sources, columns, rows, blur / CELL);
  const image = new ImageData(columns, rows);
  heights.forEach((value, n) => {
    image.data.set(colour, 4 * n);
    image.data[4 * n + 3] = 255 * opacity * value ** 1.5;
  });
  const glow = new OffscreenCanvas(columns, rows);
  glow.getContext("2d").putImageData(image, 0, 0);
  pen.drawImage(glow, -CELL / 2, -CELL / 2, columns * CELL, rows * CELL);
  pen.lineWidth = 1;
  for (const level of LEVELS) {
    pen.strokeStyle = `rgba(${colour}, ${opacity * (0.25 + 0.55 * level)})`;
    contour(pen, heights, columns, rows, level);
  }
}

function spread(sources, columns, rows, blur) {
  const sums = new Float32Array(columns * rows);
  const crowd = new Float32Array(columns * rows);
  const reach = 3.5 * blur;
  for (const [left, top, strength] of sources) {
    const x = left / CELL;
    const y = top / CELL;
    for (let row = Math.max(0, Math.ceil(y - reach)); row < Math.min(rows, y + reach); row++) {
      for (let column = Math.max(0, Math.ceil(x - reach)); column < Math.min(columns, x + reach); column++) {
        const weight = Math.exp(-((column - x) ** 2 + (row - y) ** 2) / (2 * blur * blur));
        sums[row * columns + column] += weight * strength;
        crowd[row * columns + column] += weight;
      }
    }
  }
  // Divided by the crowd, so that a dense topic does not outshine a strong memory.
  return sums.map((sum, n) => 1 - Math.exp((-1.6 * sum) / (1 + crowd[n]) ** 0.7));
}

// Marching squares.
function contour(pen, heights, columns, rows, level) {
  pen.beginPath();
  for (let row = 0; row < rows - 1; row++) {
    for (let column = 0; column < columns - 1; column++) {
      const n = row * columns + column;
      // The cell's corners, clockwise from its top left.
      const a = heights[n] - level;
      const b = heights[n + 1] - level;
      const c = heights[n + columns + 1] - level;
      const d = heights[n + columns] - level;
      let crossings = 0;
      const cross = (x, y) => pen[crossings++ % 2 ? "lineTo" : "moveTo"](x * CELL, y * CELL);
      if (a < 0 !== b < 0) cross(column + a / (a - b), row);
      if (b < 0 !== c < 0) cross(column + 1, row + b / (b - c));
      if (d < 0 !== c < 0) cross(column + d / (d - c), row + 1);
      if (a < 0 !== d < 0) cross(column, row + a / (a - d));
    }
  }
  pen.stroke();
}
