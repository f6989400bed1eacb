// The four lists beside the map.

import { hitCard, memoryCard, skillCard, verdictCard } from "./cards.js";
import { empty, make } from "./dom.js";
import { day } from "./format.js";
import { paged } from "./paging.js";

export const lists = {
  hits({ query, hits, before }, open) {
    if (!query) return empty("Ask a question", "See what the agent would recall, and why.");
    if (!hits.length) return empty("Nothing is recalled", "No memory of that time can answer.");
    return make("div", hits.map((hit, place) => hitCard(hit, place, before, open)));
  },

  timeline({ space, now }, open) {
    let last;
    const render = (record) => {
      const heading = day(record.at) !== last && make("h3", (last = day(record.at)));
      return [heading, memoryCard(record, open)];
    };
    return paged("timeline", { space, now }, render, empty("Nothing yet", "Memories are listed here, newest first."));
  },

  skills({ space }, open) {
    const nothing = empty("No skills yet", "Consolidation distils them from episodes that went well.");
    return paged("skills", { space }, (skill) => skillCard(skill, space, open), nothing);
  },

  ledger({ space }) {
    const nothing = empty("Nothing was proposed", "Lessons that were tried by replay are listed here, with their verdicts.");
    return paged("ledger", { space }, verdictCard, nothing);
  },
};
