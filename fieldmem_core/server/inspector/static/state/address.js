// The view is kept in the address's fragment, so that reloading, going back and bookmarks all work.

import { useEffect, useLayoutEffect, useRef, useState } from "../preact.js";
import { queryOf } from "./api.js";

// `memory` is the id of the one that is open, and `from` its space, if that is another.
const NAMES = ["space", "tab", "question", "speaker", "ranking", "now", "day", "memory", "from"];
const TIME_SETTLES_MS = 300; // browsers limit how often an address may change, and the slider is faster

function read() {
  const values = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(NAMES.map((name) => [name, values.get(name) ?? ""]));
}

export function useAddress() {
  const [view, setView] = useState(read);
  const latest = useRef(view);
  latest.current = view;

  function write() {
    const before = read();
    const { space, tab } = latest.current;
    const isNewPlace = before.space && (before.space !== space || before.tab !== tab);
    history[isNewPlace ? "pushState" : "replaceState"](null, "", `#${queryOf(latest.current)}`);
  }

  useLayoutEffect(write, [String(queryOf({ ...view, now: "" }))]);
  useEffect(() => {
    const timer = setTimeout(write, TIME_SETTLES_MS);
    return () => clearTimeout(timer);
  }, [view.now]);
  useLayoutEffect(() => addEventListener("popstate", () => setView(read())), []);

  const go = (changes) => setView((old) => ({ ...old, ...changes }));
  return [view, go];
}

export const NO_VIEW = Object.fromEntries(NAMES.map((name) => [name, ""]));
