// Corrections that are being typed. They outlive their editors, so that no click loses one.

import { useEffect, useState } from "../preact.js";

// A draft has its `text`, the `original`, the `revision` that it began from, its `memory`'s key, and the
// `view` that shows its editor. `isShown` says whether that editor is on the page.
export function useDrafts() {
  const [all, setAll] = useState({});
  const unsaved = Object.entries(all).filter(([, draft]) => draft.text !== draft.original);

  useEffect(() => {
    if (!unsaved.length) return undefined;
    const ask = (event) => event.preventDefault();
    addEventListener("beforeunload", ask);
    return () => removeEventListener("beforeunload", ask);
  }, [unsaved.length]);

  const keepOnly = (isKept) => setAll((old) => Object.fromEntries(Object.entries(old).filter(isKept)));
  return {
    all,
    unsaved,
    begin: (key, draft) => setAll((old) => ({ ...old, [key]: draft })),
    change: (key, changes) =>
      setAll((old) => (old[key] ? { ...old, [key]: { ...old[key], ...changes } } : old)),
    drop: (key) => keepOnly(([each]) => each !== key),
    dropAllOf: (memory) => keepOnly(([, draft]) => draft.memory !== memory),
  };
}
