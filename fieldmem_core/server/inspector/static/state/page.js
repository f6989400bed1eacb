// What every part of the page may use. `app.js` provides it.

import { createContext, useContext } from "../preact.js";

export const Page = createContext(null);

export const usePage = () => useContext(Page);

export const keyOf = ({ space, id }) => JSON.stringify([space, id]);
