// Calls to the service, and the same calls as shell commands.

let token = "";

export class Unauthorised extends Error {}

export function setToken(value) {
  token = value.trim();
}

export const hasToken = () => token !== "";

// The reply's JSON. A failure is an Error whose message is fit to show.
export async function call(path, options = {}) {
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The request did not reach the service. Check that it is running, and try again.");
  });
  if (response.ok) return response.json();
  if (response.status === 401) throw new Unauthorised();
  // A proxy's error page may not be JSON.
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The service answered with status ${response.status}.`);
}

const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const escapeUnit = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

// The command names the token's variable, so that it is safe to share.
export function curl(path, body) {
  // A terminal would act on control characters, or draw the command out of order.
  const json = JSON.stringify(body).replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, escapeUnit);
  const header = token && ' -H "Authorization: Bearer $QNER_TOKEN"';
  return `curl ${quote(new URL(path, location).href)}${header} -d ${quote(json)}`;
}
