// What is chosen, and keeping the page in step with it.

import { get } from "./api.js";
import { keyOf } from "./cards.js";
import { detail } from "./detail.js";
import { byId, empty, press, toast } from "./dom.js";
import { counted, setZone } from "./format.js";
import { lists } from "./lists.js";
import { drawMap, onPick } from "./map.js";
import { onTime, setActivity, setPlaying, setSpan } from "./slider.js";
import { topics } from "./topics.js";

const state = { space: "", query: "", ranking: "", now: null, tab: "timeline", hits: [], before: null, selected: null };
let labels = [], shown = null;

// Runs one at a time, and once more if asked meanwhile, so that dragging the slider builds no queue.
function serial(work) {
  let running = null, again = false;
  async function run() {
    try {
      while (again) {
        again = false;
        await work();
      }
    } finally {
      running = null;
    }
  }
  return () => {
    again = true;
    return (running ??= run());
  };
}

function notice(title, advice) {
  byId("notice").hidden = !title;
  byId("notice").replaceChildren(...empty(title, advice).childNodes);
}

function markSelected() {
  const key = state.selected && keyOf(state.selected);
  for (const card of byId("list").querySelectorAll("[data-key]")) card.ariaCurrent = card.dataset.key === key;
}

const showList = serial(async () => {
  press(byId("tabs"), state.tab);
  byId("list").replaceChildren(await lists[state.tab](state, open));
  markSelected();
});

const showDetail = serial(async () => {
  const panel = byId("detail");
  let content = "";
  try {
    content = await (state.selected ? detail(state.selected, state, { open, changed }) : "");
  } finally {
    panel.replaceChildren(content);
    panel.hidden = !content;
  }
});

const showMap = serial(async () => {
  const { space, query, ranking, now } = state;
  press(byId("rankings"), ranking);
  byId("chart").ariaBusy = true;
  try {
    const [span, { points, hits, total }] = await Promise.all([
      now ? null : get("space", { space }),
      get("map", { space, query, ranking, now }),
    ]);
    if (span) {
      setZone(span.zone);
      if (!state.now) setSpan(span, true);
      setActivity(points);
      if (!query || shown?.space !== space) labels = topics(points);
    }
    const asked = JSON.stringify([space, query, now]);
    state.before = shown?.asked === asked && shown.ranking !== ranking ? shown : null;
    state.hits = hits;
    shown = { space, asked, ranking, keys: hits.map(keyOf) };
    const said = labels.filter(({ since }) => !now || 1000 * since <= Date.parse(now));
    drawMap({ points, hits, labels: said });
    const all = counted(total, "memory", "memories");
    byId("count").textContent = points.length < total ? `${points.length.toLocaleString("en-GB")} of ${all}` : all;
    notice(!points.length && "Nothing is remembered here", "Let an agent write, or bring your history with fieldmem import.");
    await showList();
  } catch (error) {
    // What is left of the last answer must not pass for this one.
    [state.hits, shown] = [[], null];
    setPlaying(false);
    drawMap({ hits: [], points: [], labels: [] });
    byId("list").replaceChildren();
    notice("That did not work", error.message);
  } finally {
    byId("chart").ariaBusy = false;
  }
});

function open(record) {
  state.selected = record && { space: record.space, id: record.id };
  drawMap({ selected: state.selected });
  markSelected();
  return showDetail();
}

function changed(gone) {
  if (gone) shown = null; // so that the labels are made afresh, without its words
  return Promise.all([open(gone ? null : state.selected), showMap()]);
}

function choose(choices) {
  Object.assign(state, choices);
  return showMap();
}

function ask() {
  const query = byId("question").value.trim();
  byId("list").scrollTop = 0;
  return Promise.all([choose({ query, tab: query ? "hits" : "timeline" }), showDetail()]);
}

function listen() {
  let typing;
  byId("question").oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(ask, 300);
  };
  byId("question").onkeydown = ({ key }) => {
    if (key !== "Enter") return;
    clearTimeout(typing);
    ask();
  };
  byId("space").onchange = ({ target }) => {
    setPlaying(false);
    return Promise.all([open(null), choose({ space: target.value, now: null })]);
  };
  for (const each of byId("rankings").children) each.onclick = () => choose({ ranking: each.value });
  for (const each of byId("tabs").children) {
    each.onclick = () => {
      state.tab = each.value;
      byId("list").scrollTop = 0;
      return showList();
    };
  }
  onTime((now) => choose({ now }));
  onPick(open);
}

addEventListener("unhandledrejection", ({ reason }) => toast(reason.message, { failed: true }));

try {
  const { names, first, ranking } = await get("spaces");
  const spaces = names.length ? names : ["default"];
  for (const name of spaces) byId("space").add(new Option(name, name));
  byId("space").value = first ?? spaces[0];
  listen();
  await choose({ space: byId("space").value, ranking });
} catch (error) {
  notice("The inspector cannot open", error.message);
  for (const control of document.querySelectorAll("button, input, select")) control.disabled = true;
}
