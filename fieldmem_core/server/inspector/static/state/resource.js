// Reading from the server, and reading again when the request or the space changes.

import { useLayoutEffect, useRef, useState } from "../preact.js";
import { get } from "./api.js";
import { usePage } from "./page.js";

export const PAGE = 40; // items of a list

// An answer waits while a button is being pressed, or the list could move from under the click.
let released = Promise.resolve();
addEventListener("pointerdown", ({ button, target }) => {
  if (button !== 0 || !target.closest("button, summary")) return;
  released = new Promise((resolve) => {
    const pressing = new AbortController();
    for (const end of ["pointerup", "pointercancel", "contextmenu"]) {
      const release = () => {
        pressing.abort();
        setTimeout(resolve); // after the click
      };
      addEventListener(end, release, { signal: pressing.signal });
    }
  });
});

// Gives `data` or an `error`, and the values that it was `asked` with. The last answer stays until the next
// comes, which `isLoading` tells. With no `values`, nothing is read. A new `stamp` reads again.
//
// One request runs at a time, so that dragging the slider builds no queue.
export function useRequest(path, values, stamp) {
  const [answer, setAnswer] = useState({});
  const key = values && JSON.stringify([values, stamp]);
  const job = useRef({ isRunning: false }).current;

  async function run() {
    job.isRunning = true;
    let done = null;
    while (job.wanted && job.wanted !== done) {
      done = job.wanted;
      const outcome = await get(path, done.values).then(
        (data) => ({ data }),
        (error) => ({ error }),
      );
      await released;
      if (job.wanted) setAnswer({ ...outcome, asked: done.values, key: done.key });
    }
    job.isRunning = false;
  }

  useLayoutEffect(() => {
    job.wanted = key && { key, values };
    if (!key) setAnswer({});
    else if (!job.isRunning) run();
    return () => {
      job.wanted = null;
    };
  }, [key]);

  return key ? { ...answer, isLoading: answer.key !== key } : { isLoading: false };
}

// The same for the open space, kept up to date with it.
export function useResource(path, values) {
  const { space, stamp } = usePage();
  return useRequest(path, values && { space, ...values }, stamp);
}

// A list's length, and a function that makes it longer.
export function useLimit() {
  const [limit, setLimit] = useState(PAGE);
  return [limit, () => setLimit((old) => old + PAGE)];
}
