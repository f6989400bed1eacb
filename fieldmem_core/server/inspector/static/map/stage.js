// The map with its legend, and the slider under it.

import { Empty, Text, Waiting } from "../parts/basics.js";
import { counted, day, number } from "../parts/format.js";
import { html, useEffect, useLayoutEffect, useMemo, useRef, useState } from "../preact.js";
import { keyOf, usePage } from "../state/page.js";
import { useResource } from "../state/resource.js";
import { drawMap, pointUnder } from "./draw.js";
import { Slider } from "./slider.js";
import { topics } from "./topics.js";

const NONE = [];

export function Stage({ glimpse, preview }) {
  const { view, overview, opened } = usePage();
  const present = useResource("map", glimpse.isLoading ? null : {});
  const past = useResource("map", view.now && !glimpse.isLoading ? { now: view.now } : null);
  const chart = past.data || past.error ? past : present;
  const all = present.data?.points ?? glimpse.data?.points ?? NONE;
  const standing = chart.error ? NONE : (chart.data?.points ?? all);
  const total = chart.data?.total ?? overview.total;

  const allLabels = useMemo(() => topics(all), [all]);
  const scene = useMemo(() => {
    const { lit = NONE, shown = NONE } = preview.data ?? {};
    const points = new Map([...standing, ...lit].map((point) => [keyOf(point), point]));
    const until = past.data ? Date.parse(past.asked.now) : Number.POSITIVE_INFINITY;
    return {
      points: [...points.values()],
      hits: shown,
      labels: allLabels.filter(({ since }) => since <= until),
      selected: opened,
    };
  }, [standing, preview.data, allLabels, opened && keyOf(opened)]);

  const isSample = standing.length > 0 && standing.length < total;
  const count = counted(total, "memory", "memories");
  return html`
    <section id="stage" aria-label="Map">
      <div id="chart" aria-busy=${present.isLoading || past.isLoading || preview.isLoading}>
        <${Canvas} scene=${scene} />
        <p id="legend">
          <span id="count">${isSample && `${number(standing.length)} of `}${count}</span>
          <span class="key">Standing field</span>
          ${scene.hits.length > 0 && html`<span class="key lit">Lit by the question</span>`}
        </p>
        <div id="notice">
          ${chart.error && html`<${Waiting} on=${chart} />`}
          ${
            !overview.total &&
            html`<${Empty} title="Nothing is remembered here">
              Let an agent write, or bring your history with fieldmem import.
            <//>`
          }
        </div>
      </div>
      ${all.length > 0 && html`<${Slider} points=${all} isLoading=${past.isLoading || preview.isLoading} />`}
    </section>`;
}

function Canvas({ scene }) {
  const { open } = usePage();
  const canvas = useRef();
  const targets = useRef([]);
  const [size, setSize] = useState(null);
  const [tip, setTip] = useState(null);

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setSize(contentRect));
    observer.observe(canvas.current);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    if (size?.width && size.height) targets.current = drawMap(canvas.current, size, scene);
    setTip(null); // its memory may have been forgotten
  }, [scene, size]);

  function hover(event) {
    const point = pointUnder(targets.current, event);
    // The tip lies on the side of the pointer that has more room.
    const across =
      event.offsetX < size.width / 2 ? { left: event.offsetX } : { right: size.width - event.offsetX };
    const down =
      event.offsetY < size.height / 2 ? { top: event.offsetY } : { bottom: size.height - event.offsetY };
    setTip(point && { point, place: { ...across, ...down } });
  }

  return html`
    <canvas ref=${canvas} id="map" class=${tip && "pointing"} role="img"
      aria-label="The memories, laid out by meaning. The timeline lists them too."
      onClick=${(event) => open(pointUnder(targets.current, event))}
      onPointerMove=${hover} onPointerLeave=${() => setTip(null)} />
    ${
      tip &&
      html`
        <p id="tip" style=${tip.place}>
          <${Text} of=${tip.point.text} />
          <span class="note">${day(tip.point.at)} · field ${tip.point.amplitude.toFixed(2)}</span>
        </p>`
    }`;
}
