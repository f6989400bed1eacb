// Requests to the server, with the token.

// The token leaves the address, where a screenshot would show it, and is kept for a reload.
function takeToken() {
  const values = new URLSearchParams(location.hash.slice(1));
  if (!values.has("token")) return false;
  sessionStorage.setItem("token", values.get("token"));
  values.delete("token");
  history.replaceState(null, "", `#${values}`);
  return true;
}

takeToken();
// This listener comes before the address's own, which would drop a newly pasted token.
addEventListener("popstate", () => takeToken() && location.reload());

async function request(path, options) {
  const headers = {
    Authorization: `Bearer ${sessionStorage.getItem("token")}`,
    "Content-Type": "application/json",
  };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch((cause) => {
    throw new Error("The inspector does not answer. Is fieldmem ui still running?", { cause });
  });
  if (response.ok) return response.json();
  const isExplained = response.headers.get("Content-Type") === "application/json";
  if (!isExplained) throw new Error("The request failed. The terminal says why.");
  throw new Error((await response.json()).message);
}

export const queryOf = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));

export const get = (path, values = {}) => request(`${path}?${queryOf(values)}`);

export const post = (path, values) => request(path, { method: "POST", body: JSON.stringify(values) });
