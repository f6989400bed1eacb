// Watching the open space for changes, whoever makes them.

import { useEffect, useState } from "../preact.js";
import { useRequest } from "./resource.js";

const POLL_MS = 2000;

// Gives the space's overview, and a function that looks again at once.
export function useOverview(space) {
  const [looks, setLooks] = useState(0);
  const [lastGood, setLastGood] = useState(null);
  const look = () => setLooks((count) => count + 1);
  const { data, error } = useRequest("overview", { space }, looks);

  useEffect(() => data && setLastGood(data), [data]);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || look(), POLL_MS);
    addEventListener("focus", look);
    return () => {
      clearInterval(timer);
      removeEventListener("focus", look);
    };
  }, []);

  // While the server is away, what was last seen stays, with any draft in it.
  return [{ data: data ?? lastGood, error }, look];
}
