// The time slider: from the first memory to a little beyond today.

import { byId, part } from "./dom.js";
import { day, hour } from "./format.js";

const STEPS = 1000, BARS = 72, DAY = 86400;
const slider = byId("slider");
let start = 0, end = 1, present = 0, playing = false;

const moment = () => start + ((end - start) * slider.value) / STEPS;

function show(live) {
  if (live) slider.value = (STEPS * (present - start)) / (end - start);
  const short = end - start < 20 * DAY;
  byId("moment").value = live ? day(present) : day(moment()) + (short ? ` ${hour(moment())}` : "");
  slider.ariaValueText = byId("moment").value;
  byId("now").disabled = live;
  [...byId("bars").children].forEach((bar, n) => bar.classList.toggle("later", n / BARS > slider.value / STEPS));
}

export function setSpan({ first, last, now }, live) {
  // A moment past the first write, which rounding must not leave out.
  [start, end, present] = [first + 1, last + Math.max((last - first) / 5, 14 * DAY), now];
  byId("first").textContent = day(start);
  byId("last").textContent = day(end);
  show(live);
}

export function setActivity(points) {
  const counts = Array(BARS).fill(0);
  for (const { at } of points) counts[Math.min(BARS - 1, Math.max(0, Math.floor((BARS * (at - start)) / (end - start))))]++;
  const most = Math.max(1, ...counts);
  byId("bars").replaceChildren(...counts.map((count) => part(Math.sqrt(count / most))));
}

export function setPlaying(on) {
  playing = on;
  byId("play").textContent = on ? "Pause" : "Play";
}

// `travel` is given the chosen time, or null for the present.
export function onTime(travel) {
  const moved = () => {
    show(false);
    return travel(new Date(1000 * moment()).toISOString());
  };
  slider.oninput = () => {
    setPlaying(false);
    return moved();
  };
  byId("now").onclick = () => {
    setPlaying(false);
    show(true);
    return travel(null);
  };
  byId("play").onclick = async () => {
    setPlaying(!playing);
    if (playing && (byId("now").disabled || slider.valueAsNumber === STEPS)) slider.value = 0;
    while (playing) {
      await Promise.all([moved(), new Promise((resume) => setTimeout(resume, 90))]);
      if (slider.valueAsNumber === STEPS) setPlaying(false);
      else if (playing) slider.valueAsNumber += 10;
    }
  };
}
