// How a memory, a hit, a skill and a verdict look in a list.

import { button, make, part } from "./dom.js";
import { counted, day, hour, percent } from "./format.js";

export const keyOf = ({ space, id }) => JSON.stringify([space, id]);

export function byline(record, when = day(record.at)) {
  return make(
    "span.meta",
    make("span", [record.speaker ?? record.role, when].filter(Boolean).join(" · ")),
    record.pinned && make("span.tag.good", "pinned"),
    record.archived && make("span.tag", "archived"),
    record.superseded_by && make("span.tag.bad", "superseded"),
    record.private && make("span.tag", "private"),
    !record.verified && make("span.tag", "unverified"),
  );
}

function card(record, open, ...children) {
  const element = button("button.card", () => open(record), ...children);
  element.dataset.key = keyOf(record);
  return element;
}

export function memoryCard(record, open) {
  return card(record, open, make("span.text", record.text), byline(record, hour(record.at)));
}

export function linkCard(link, open) {
  return card(link, open, make("span.why", link.relation), make("span.text", link.text));
}

// `before` has the name of the last ranking and the keys of its hits, if the two are being compared.
export function hitCard(hit, place, before, open) {
  const meta = byline(hit);
  const was = before?.keys.indexOf(keyOf(hit));
  if (was === -1) meta.append(make("span.tag.good", `missed by ${before.ranking}`));
  else if (before && was !== place) meta.append(make("span.tag", `#${was + 1} in ${before.ranking}`));
  const gauge = make("span.gauge", percent(hit.confidence), part(hit.confidence));
  gauge.title = "Confidence that it bears on the question";
  const why = make(hit.via ? "span.why.flowed" : "span.why", hit.why);
  const element = card(hit, open, make("span.rank", `${place + 1}`), gauge, make("span.text", hit.text), why, meta);
  element.classList.add("hit");
  return element;
}

export function skillCard(skill, space, open) {
  return card(
    { space, id: skill.id },
    open,
    make("strong", skill.task),
    make("ol", skill.steps.map((step) => make("li", step))),
    skill.cautions.map((caution) => make("span.why.flowed", caution)),
    make(
      "span.meta",
      make(skill.verified ? "span.tag.good" : "span.tag", skill.verified ? "verified" : "unverified"),
      `from ${counted(skill.episodes.length, "episode", "episodes")} · maturity ${skill.maturity.toFixed(2)}`,
      skill.success_rate !== null && ` · works ${percent(skill.success_rate)}`,
    ),
  );
}

export function verdictCard(verdict) {
  const tone = { admitted: ".good", rejected: ".bad" }[verdict.status] ?? "";
  const facts = [verdict.kind, `gain ${verdict.gain.toFixed(2)}`, counted(verdict.trials, "case", "cases")];
  return make(
    "div.card",
    make("span.text", verdict.text),
    make("span.why", verdict.reason),
    make("span.meta", make(`span.tag${tone}`, verdict.status), [...facts, day(verdict.at)].join(" · ")),
  );
}
