// The REST calls. Addresses are relative, so the console also works under a proxy's path.

const KEY = "tripletalk-admin-key";

export const session = {
  key: () => sessionStorage.getItem(KEY),
  start: (key) => sessionStorage.setItem(KEY, key),
  end() {
    sessionStorage.removeItem(KEY);
    dispatchEvent(new Event("signedout"));
  },
};

export async function request(method, path, body, key = session.key()) {
  const headers = { Authorization: `Bearer ${key}` };
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(`v1/${path}`, { method, headers, body }).catch(() => {
    throw new Error("The server cannot be reached. Is it running?");
  });
  if (response.ok) return response;
  if (response.status === 401 && key === session.key()) session.end();
  const { error } = await response.json().catch(() => ({}));
  const message = error?.message ?? `The server answered with status ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

const call = async (...args) => (await request(...args)).json();

export const post = (path, body) => call("POST", path, body);
export const put = (path, body) => call("PUT", path, body);
export const patch = (path, body) => call("PATCH", path, body);
export const remove = (path) => call("DELETE", path);

export function get(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value);
  return call("GET", `${path}?${new URLSearchParams(given)}`);
}
