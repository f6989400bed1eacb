// Drawing the map: the standing field, what the question lights, and the hits' badges.

import { keyOf } from "../state/page.js";
import { drawSurface } from "./surface.js";

const STANDING = [79, 209, 197];
const LIT = [255, 180, 84];
const NIGHT = "#0b1018";
const FONT = "Inter, system-ui, sans-serif";
const MARGIN = 40; // pixels
const BADGE = 10; // its radius
const MOST_BADGES = 10;
const REACH = 14; // of the pointer
const CROWDED = 600; // points, from which they are drawn smaller

// Gives what the pointer can pick, the uppermost last: each a `point` and where it is `at`.
export function drawMap(canvas, { width, height }, { points, hits, labels, selected }) {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.textAlign = "center";
  pen.textBaseline = "middle";

  const place = ({ x, y }) => [MARGIN + x * (width - 2 * MARGIN), MARGIN + (1 - y) * (height - 2 * MARGIN)];
  const dots = points.map((point) => ({ point, at: place(point) }));
  drawField(pen, { width, height }, dots, hits.length > 0);

  const byKey = new Map(dots.map((dot) => [keyOf(dot.point), dot]));
  const badges = placeBadges(hits.slice(0, MOST_BADGES), byKey);
  for (const { home, at, from } of badges) {
    if (from) drawFlow(pen, from, home);
    line(pen, home, at, at);
  }
  const taken = [];
  for (const label of labels) drawLabel(pen, label.word, place(label), badges, taken);
  for (const badge of badges) drawBadge(pen, badge);

  const targets = [...dots, ...badges];
  const chosen = selected && targets.findLast(({ point }) => keyOf(point) === keyOf(selected));
  if (chosen) ring(pen, chosen.at, chosen.rank ? BADGE + 4 : 9);
  return targets;
}

export function pointUnder(targets, { offsetX, offsetY }) {
  let nearest = null;
  let least = REACH;
  for (const { point, at, rank } of targets) {
    const distance = Math.hypot(at[0] - offsetX, at[1] - offsetY) - (rank ? BADGE : 0);
    if (distance <= least) {
      nearest = point;
      least = distance;
    }
  }
  return nearest;
}

function drawField(pen, size, dots, isAsked) {
  const blur = 0.036 * Math.min(size.width, size.height);
  const lit = dots.filter(({ point }) => point.light);
  // By the root, so that what is fading stays in sight beside what is fresh.
  const standing = dots.map(({ point, at }) => [...at, Math.sqrt(Math.max(point.amplitude, 0))]);
  drawSurface(pen, size, standing, blur, STANDING, isAsked ? 0.4 : 0.85);
  const light = lit.map(({ point, at }) => [...at, 2 * point.light]);
  drawSurface(pen, size, light, blur, LIT, 0.7);

  const scale = dots.length > CROWDED ? 0.65 : 1;
  for (const { point, at } of dots) {
    const strength = Math.tanh(4 * point.amplitude);
    disc(pen, at, scale * (1.7 + 1.7 * strength), `rgba(150, 232, 224, ${0.4 + 0.6 * strength})`);
  }
  for (const { point, at } of lit)
    disc(pen, at, 2 + 2 * point.light, `rgba(${LIT}, ${0.25 + 4 * point.light})`);
}

// Hits tend to lie together, so a badge spirals outwards until it is clear of the better ones.
function placeBadges(hits, byKey) {
  const badges = [];
  hits.forEach(({ card, via }, place) => {
    const dot = byKey.get(keyOf(card));
    if (!dot) return; // it was forgotten while the answer was being made
    const home = dot.at;
    let at = home;
    const isTooNear = (other) => Math.hypot(other.at[0] - at[0], other.at[1] - at[1]) < 2 * BADGE + 5;
    for (let turn = 1; badges.some(isTooNear); turn++) {
      at = [home[0] + (12 + turn) * Math.cos(2.4 * turn), home[1] + (12 + turn) * Math.sin(2.4 * turn)];
    }
    badges.push({ point: dot.point, rank: place + 1, home, at, from: via && byKey.get(keyOf(via))?.at });
  });
  return badges;
}

function disc(pen, [x, y], radius, colour) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = colour;
  pen.fill();
}

function ring(pen, at, radius) {
  disc(pen, at, radius, "transparent");
  pen.strokeStyle = "#fff";
  pen.lineWidth = 2;
  pen.stroke();
}

function line(pen, from, to, bend) {
  pen.beginPath();
  pen.moveTo(...from);
  pen.quadraticCurveTo(...bend, ...to);
  pen.strokeStyle = `rgba(${LIT}, 0.75)`;
  pen.lineWidth = 1.2;
  pen.stroke();
}

function drawFlow(pen, [x, y], [toX, toY]) {
  pen.setLineDash([4, 4]);
  line(pen, [x, y], [toX, toY], [(x + toX) / 2 + (toY - y) / 5, (y + toY) / 2 - (toX - x) / 5]);
  pen.setLineDash([]);
}

function drawBadge(pen, { at, rank }) {
  disc(pen, at, BADGE + 1.5, NIGHT);
  disc(pen, at, BADGE, `rgb(${LIT})`);
  Object.assign(pen, { font: `700 11px ${FONT}`, letterSpacing: "0px", fillStyle: NIGHT });
  pen.fillText(rank, at[0], at[1] + 0.5);
}

// Above its topic, and above any badge there. It is left out if a better label has `taken` its place.
function drawLabel(pen, word, [x, centre], badges, taken) {
  Object.assign(pen, { font: `600 11px ${FONT}`, letterSpacing: "1.4px", lineJoin: "round" });
  Object.assign(pen, { fillStyle: "#d3dde9", strokeStyle: "#0b1018b0", lineWidth: 4 });
  const text = word.toUpperCase();
  const half = pen.measureText(text).width / 2 + BADGE;
  let y = centre - 26;
  while (badges.some(({ at }) => Math.abs(at[0] - x) < half && Math.abs(at[1] - y) < 20)) y -= 6;
  const overlaps = (other) => Math.abs(other.x - x) < other.half + half - BADGE && Math.abs(other.y - y) < 14;
  if (taken.some(overlaps)) return;
  taken.push({ x, y, half });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}
