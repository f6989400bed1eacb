// Names for the regions of the map: words that are common in one place and rare elsewhere.

const RADIUS = 0.14; // of a region, on a map whose side is 1
const MOST = 14;
const PLAIN = new Set(
  `about after again also been before could does every from going have here into just like more much
  often only over should some still than that their them then there they this very want were what when
  where which will with would your`.split(/\s+/),
);

const near = (a, b, radius) => Math.hypot(a.x - b.x, a.y - b.y) < radius;
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

export function topics(points) {
  const holders = new Map();
  for (const point of points) {
    for (const word of new Set(point.text.toLowerCase().match(/\p{L}{4,20}/gu))) {
      if (!holders.has(word)) holders.set(word, []);
      holders.get(word).push(point);
    }
  }
  const candidates = [...holders]
    .filter(([word, all]) => all.length >= 3 && !PLAIN.has(word))
    .map(([word, all]) => {
      const centre = { x: median(all.map(({ x }) => x)), y: median(all.map(({ y }) => y)) };
      const close = all.filter((point) => near(point, centre, RADIUS));
      const since = Math.min(...close.map(({ at }) => Date.parse(at)));
      return { word, ...centre, since, score: close.length * (close.length / all.length) ** 2 };
    });
  const chosen = [];
  for (const each of candidates.sort((a, b) => b.score - a.score)) {
    if (each.score >= 2 && chosen.length < MOST && !chosen.some((other) => near(each, other, 0.12)))
      chosen.push(each);
  }
  return chosen;
}
