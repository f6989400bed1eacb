// The time slider. Its steps are the moments at which things were said, so a silence takes up no track.

import { day, moment } from "../parts/format.js";
import { html, useEffect, useMemo, useState } from "../preact.js";
import { usePage } from "../state/page.js";

const MOST_STEPS = 100; // for what was said
const FADING_DAYS = [1, 3, 7, 14, 30, 90]; // further steps after the last memory, to watch the field fade
const DAY_MS = 86_400_000;
const STEP_MS = 120; // while playing

function stepsOf(points) {
  // A millisecond later, since the store counts in microseconds and the memory must not be left out.
  const times = [...new Set(points.map(({ at }) => Date.parse(at) + 1))].sort((a, b) => a - b);
  const count = Math.min(times.length, MOST_STEPS);
  const stride = (times.length - 1) / Math.max(count - 1, 1);
  const said = Array.from({ length: count }, (_, step) => times[Math.round(step * stride)]);
  return [...said, ...FADING_DAYS.map((days) => said.at(-1) + days * DAY_MS)];
}

export function Slider({ points, isLoading }) {
  const { view, go, overview } = usePage();
  const [isPlaying, setPlaying] = useState(false);
  const steps = useMemo(() => stepsOf(points), [points]);
  const time = Date.parse(view.now) || Date.parse(overview.now);
  const step = Math.max(
    0,
    steps.findLastIndex((each) => each <= time),
  );
  const last = steps.length - 1;
  const goTo = (next) => go({ now: new Date(steps[next]).toISOString() });

  // The next step waits for this one to be shown.
  useEffect(() => {
    if (!isPlaying || isLoading) return undefined;
    const timer = setTimeout(() => (step < last ? goTo(step + 1) : setPlaying(false)), STEP_MS);
    return () => clearTimeout(timer);
  }, [isPlaying, isLoading, step]);

  function toggle() {
    if (!isPlaying && (!view.now || step === last)) goTo(0);
    setPlaying(!isPlaying);
  }

  function drag(event) {
    setPlaying(false);
    goTo(event.target.valueAsNumber);
  }

  function backToNow() {
    setPlaying(false);
    go({ now: "" });
  }

  const label = view.now ? moment(time) : day(time);
  const ticks = [0, Math.round(last / 2), last].map((each) => html`<span>${day(steps[each])}</span>`);
  return html`
    <div id="time">
      <button id="play" onClick=${toggle}>${isPlaying ? "Pause" : "Play"}</button>
      <div id="track">
        <input type="range" min="0" max=${last} value=${step} aria-label="Time" aria-valuetext=${label}
          onInput=${drag} />
        <p>${ticks}</p>
      </div>
      <span id="moment">${label}</span>
      <button aria-disabled=${!view.now} onClick=${backToNow}>Now</button>
    </div>`;
}
