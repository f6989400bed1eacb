// The map: the standing field, what the question lights, and the pointer on it.

import { keyOf } from "./cards.js";
import { byId, make } from "./dom.js";
import { day } from "./format.js";
import { drawSurface } from "./surface.js";

const STANDING = [79, 209, 197], LIT = [255, 180, 84], NIGHT = "#0b1018";
const PAD = 40, BADGE = 10;
const canvas = byId("map"), pen = canvas.getContext("2d");
let scene = { points: [], hits: [], labels: [], selected: null };
let targets = []; // what the pointer can pick, the uppermost last

export function drawMap(changes = {}) {
  scene = { ...scene, ...changes };
  const size = { width: canvas.clientWidth, height: canvas.clientHeight };
  canvas.width = size.width * devicePixelRatio;
  canvas.height = size.height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const place = ({ x, y }) => [PAD + x * (size.width - 2 * PAD), PAD + (1 - y) * (size.height - 2 * PAD)];
  const { points, hits, labels, selected } = scene;
  const lit = points.filter((point) => point.light), blur = 0.033 * Math.min(size.width, size.height);
  // By the root, so that what is fading stays in sight beside what is fresh.
  const standing = points.map((point) => [...place(point), Math.sqrt(Math.max(point.amplitude, 0))]);
  drawSurface(pen, size, standing, blur, STANDING, hits.length ? 0.34 : 0.5);
  drawSurface(pen, size, lit.map((point) => [...place(point), 2 * point.light]), blur, LIT, 0.7);

  const scale = points.length > 600 ? 0.65 : 1;
  for (const point of points) {
    const strength = Math.tanh(4 * point.amplitude);
    disc(place(point), scale * (1.7 + 1.7 * strength), `rgba(150, 232, 224, ${0.4 + 0.6 * strength})`);
  }
  for (const point of lit) disc(place(point), 2 + 2 * point.light, `rgba(${LIT}, ${0.25 + 4 * point.light})`);
  targets = points.map((point) => ({ point, at: place(point) }));
  const byKey = new Map(targets.map((target) => [keyOf(target.point), target]));
  const badges = placeBadges(hits.map((hit) => byKey.get(keyOf(hit))));
  hits.forEach((hit, n) => {
    const from = hit.via && byKey.get(keyOf({ space: hit.space, id: hit.via }));
    if (from) drawFlow(from.at, badges[n].home);
  });
  for (const { home, at } of badges) line(home, at, [(home[0] + at[0]) / 2, (home[1] + at[1]) / 2]);
  Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
  for (const label of labels) drawLabel(label.word, place(label), badges);
  badges.forEach(drawBadge);
  targets.push(...badges);
  const chosen = selected && targets.findLast(({ point }) => keyOf(point) === keyOf(selected));
  if (chosen) ring(chosen.at, chosen.home ? BADGE + 4 : 9);
}

function disc([x, y], radius, colour) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = colour;
  pen.fill();
}

function ring(at, radius) {
  disc(at, radius, "transparent");
  Object.assign(pen, { strokeStyle: "#fff", lineWidth: 2 }).stroke();
}

function line(from, to, bend) {
  pen.beginPath();
  pen.moveTo(...from);
  pen.quadraticCurveTo(...bend, ...to);
  Object.assign(pen, { strokeStyle: `rgba(${LIT}, 0.75)`, lineWidth: 1.2 }).stroke();
}

function drawFlow([x, y], [toX, toY]) {
  pen.setLineDash([4, 4]);
  line([x, y], [toX, toY], [(x + toX) / 2 + (toY - y) / 5, (y + toY) / 2 - (toX - x) / 5]);
  pen.setLineDash([]);
}

// Hits tend to lie together, so a badge spirals outwards until it is clear of the better ones.
function placeBadges(found) {
  const badges = [];
  for (const { point, at: home } of found) {
    let at = home;
    const crowded = (other) => Math.hypot(other.at[0] - at[0], other.at[1] - at[1]) < 2 * BADGE + 5;
    for (let turn = 1; badges.some(crowded); turn++) {
      at = [home[0] + (12 + turn) * Math.cos(2.4 * turn), home[1] + (12 + turn) * Math.sin(2.4 * turn)];
    }
    badges.push({ point, home, at });
  }
  return badges;
}

function drawBadge({ at }, place) {
  disc(at, BADGE + 1.5, NIGHT);
  disc(at, BADGE, `rgb(${LIT})`);
  Object.assign(pen, { font: "700 11px Inter, system-ui", letterSpacing: "0px", fillStyle: NIGHT });
  pen.fillText(place + 1, at[0], at[1] + 0.5);
}

function drawLabel(word, [x, y], badges) {
  Object.assign(pen, { font: "600 11px Inter, system-ui", letterSpacing: "1.4px", lineJoin: "round" });
  Object.assign(pen, { fillStyle: "#d3dde9", strokeStyle: "#0b1018b0", lineWidth: 4 });
  const text = word.toUpperCase(), half = pen.measureText(text).width / 2 + BADGE;
  y -= 26;
  while (badges.some(({ at }) => Math.abs(at[0] - x) < half && Math.abs(at[1] - y) < 20)) y -= 6;
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

function under({ offsetX, offsetY }) {
  let best = null, least = 14;
  for (const { point, at, home } of targets) {
    const distance = Math.hypot(at[0] - offsetX, at[1] - offsetY) - (home ? BADGE : 0);
    if (distance <= least) [best, least] = [point, distance];
  }
  return best;
}

export function onPick(open) {
  const tip = byId("tip");
  canvas.onclick = (event) => open(under(event));
  canvas.onpointerleave = () => (tip.hidden = true);
  canvas.onpointermove = (event) => {
    const point = under(event);
    tip.hidden = !point;
    canvas.style.cursor = point ? "pointer" : "";
    if (!point) return;
    tip.replaceChildren(point.text, make("span.why", `${day(point.at)} · field ${point.amplitude.toFixed(2)}`));
    tip.style.left = `${Math.min(event.offsetX + 14, canvas.clientWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${Math.min(event.offsetY + 14, canvas.clientHeight - tip.offsetHeight - 8)}px`;
  };
  new ResizeObserver(() => drawMap()).observe(canvas);
}
