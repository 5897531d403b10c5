// An orthographic camera, and the images of ellipsoids {centre + root u : ‖u‖ ≤ 1} through it.

const PACKED_LENGTH = 12; // see scene_spec.py
const MIN_RADIUS_PX = 0.4;
const HULL_DIRECTIONS = listUnitVectors(96, 2 * Math.PI);
const HALF_CIRCLE = listUnitVectors(32, Math.PI);
const HIGHLIGHT_NORMAL = [-0.42, 0.52, 0.74]; // right, up and towards the viewer

export function computeDot(first, second) {
  return first.reduce((sum, value, index) => sum + value * second[index], 0);
}

// Returns the sum of `vectors`, each multiplied by its element of `weights`.
function combineVectors(vectors, weights) {
  return vectors[0].map((_, axis) => vectors.reduce((sum, vector, index) => sum + weights[index] * vector[axis], 0));
}

function computeCross([a, b, c], [x, y, z]) {
  return [b * z - c * y, c * x - a * z, a * y - b * x];
}

export function normalizeVector(vector) {
  const length = Math.hypot(...vector) || 1;
  return vector.map(value => value / length);
}

function listUnitVectors(stepCount, maxAngle) {
  const angles = Array.from({ length: stepCount + 1 }, (_, index) => index * maxAngle / stepCount);
  return angles.map(angle => [Math.cos(angle), Math.sin(angle)]);
}

export function unpackEllipsoids(values = []) {
  return Array.from({ length: values.length / PACKED_LENGTH }, (_, index) => {
    const [centre, ...root] = [0, 3, 6, 9].map(offset => [...values.subarray(index * PACKED_LENGTH + offset)].slice(0, 3));
    return { centre, root };
  });
}

// Returns the orthogonal projection on the plane where coordinate `axis` equals `position`.
export function flattenEllipsoid({ centre, root }, axis, position) {
  return { centre: centre.with(axis, position), root: root.with(axis, [0, 0, 0]) };
}

export class Camera {
  #origin;
  #scale;
  #screenRows; // maps a vector to pixels, with y downwards
  #highlightNormal;

  // Fits a box of `halfLengths` in `area`, at a scale that does not depend on `azimuth`.
  constructor({ azimuth, elevation }, halfLengths, area) {
    const [sine, cosine] = [Math.sin(elevation), Math.cos(elevation)];
    const right = [-Math.sin(azimuth), Math.cos(azimuth), 0];
    const up = [-sine * Math.cos(azimuth), -sine * Math.sin(azimuth), cosine];
    const backward = computeCross(right, up);
    const radius = Math.hypot(halfLengths[0], halfLengths[1]);
    this.#scale = Math.min(area.width / radius, area.height / (radius * sine + halfLengths[2] * cosine)) / 2;
    this.#origin = [area.left + area.width / 2, area.top + area.height / 2];
    this.#screenRows = [right.map(value => this.#scale * value), up.map(value => -this.#scale * value)];
    this.#highlightNormal = combineVectors([right, up, backward], HIGHLIGHT_NORMAL);
    this.farWalls = backward.map((value, axis) => (value > 0 ? -1 : 1) * halfLengths[axis]);
  }

  projectPoint(point) {
    return this.#screenRows.map((row, axis) => this.#origin[axis] + computeDot(row, point));
  }

  projectEllipsoid({ centre, root }) {
    const rows = this.#screenRows.map(row => combineVectors(root, row));
    return new ScreenEllipse(this.projectPoint(centre), rows);
  }

  // Returns the unit vector u at which the surface reflects the light towards the viewer.
  findHighlight({ root }) {
    return normalizeVector(combineVectors(root, this.#highlightNormal));
  }
}

// The set {centre + rows u : ‖u‖ ≤ 1} in pixels, where `rows` is 2×3.
class ScreenEllipse {
  constructor(centre, rows) {
    this.centre = centre;
    this.rows = rows;
    const [xx, xy, yy] = [computeDot(rows[0], rows[0]), computeDot(...rows), computeDot(rows[1], rows[1])];
    const spread = Math.hypot((xx - yy) / 2, xy);
    this.angle = Math.atan2(2 * xy, xx - yy) / 2;
    this.radii = [spread, -spread].map(offset => Math.sqrt(Math.max((xx + yy) / 2 + offset, MIN_RADIUS_PX ** 2)));
  }

  mapUnitVector(unitVector) {
    return this.rows.map((row, axis) => this.centre[axis] + computeDot(row, unitVector));
  }

  // Returns the image of `unitVector` along the ellipse's own axes, in units of its radii.
  toLocalPoint(unitVector) {
    return this.#toLocalOffset(this.rows.map(row => computeDot(row, unitVector)));
  }

  #toLocalOffset([x, y]) {
    const [sine, cosine] = [Math.sin(this.angle), Math.cos(this.angle)];
    return [(cosine * x + sine * y) / this.radii[0], (cosine * y - sine * x) / this.radii[1]];
  }

  containsPoint(point) {
    return Math.hypot(...this.#toLocalOffset(point.map((value, axis) => value - this.centre[axis]))) <= 1;
  }

  // Returns the point that is farthest in `direction`.
  findExtremePoint([x, y]) {
    const [first, second] = this.rows;
    return this.mapUnitVector(normalizeVector(first.map((value, index) => x * value + y * second[index])));
  }

  // Returns the near (`side` = 1) or far (-1) half of the image of the great circle normal to `normal`.
  traceSection(normal, side) {
    const towardsViewer = normalizeVector(computeCross(this.rows[1], this.rows[0]));
    const start = normalizeVector(computeCross(normalizeVector(normal), towardsViewer));
    const middle = normalizeVector(computeCross(start, normal));
    return HALF_CIRCLE.map(([cosine, sine]) => this.mapUnitVector(combineVectors([start, middle], [cosine, side * sine])));
  }
}

// Returns the outline of the convex hull of two ellipses.
export function traceHull(first, second) {
  return HULL_DIRECTIONS.map(direction => {
    const [firstPoint, secondPoint] = [first.findExtremePoint(direction), second.findExtremePoint(direction)];
    return computeDot(firstPoint, direction) > computeDot(secondPoint, direction) ? firstPoint : secondPoint;
  });
}
