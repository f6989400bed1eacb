// The vendored libraries, as the page uses them.

import htm from "./vendor/htm.js";
import { h } from "./vendor/preact.js";

export { useContext, useEffect, useLayoutEffect, useMemo, useRef, useState } from "./vendor/hooks.js";
export { createContext, render } from "./vendor/preact.js";

export const html = htm.bind(h);
