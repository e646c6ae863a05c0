// All that the reader sets is kept in the URL's fragment, so that it survives Back and a reload, and can be shared.
// A control only changes a setting, and the content and the control both follow that. Anyone can write a URL, and the
// page may have been made again since: so a setting only ever picks among the page's own data.

const LONGEST = 1000;

let settings = new URLSearchParams(location.hash.slice(1));

/** @type {(() => void)[]} */
const followers = [];

addEventListener('hashchange', () => {
  settings = new URLSearchParams(location.hash.slice(1));
  followers.forEach(follower => follower());
});

/** @param {string} key */
export function textOf(key) {
  return (settings.get(key) || '').slice(0, LONGEST);
}

/**
 * The first value, unless the setting names another.
 * @template {string} Value
 * @param {string} key
 * @param {Value[]} values
 */
export function oneOf(key, values) {
  return values.find(value => value === settings.get(key)) || values[0];
}

/**
 * A setting that is a list of digests.
 * @param {string} key
 */
export function listOf(key) {
  return (settings.get(key) || '').split('.').filter(Boolean);
}

/** @param {Record<string, string | string[]>} values an empty one is the default */
export function change(values) {
  for (const [key, value] of Object.entries(values)) {
    if (value.length) {
      settings.set(key, Array.isArray(value) ? value.join('.') : value);
    } else {
      settings.delete(key);
    }
  }
  followers.forEach(follower => follower());
  history.replaceState(null, '', `#${settings}`);
}

/**
 * Adds a digest to a list, or takes it out.
 * @param {string} key
 * @param {string} member
 */
export function toggle(key, member) {
  const list = listOf(key);
  change({[key]: list.includes(member) ? list.filter(other => other !== member) : [...list, member]});
}

/**
 * Calls `show` now, and whenever one of the settings changes.
 * @param {string[]} keys
 * @param {(changed: string[]) => void} show is given all keys the first time
 */
export function follow(keys, show) {
  /** @type {Map<string, string | null>} */
  const seen = new Map();
  const follower = () => {
    const changed = keys.filter(key => seen.get(key) !== settings.get(key));
    changed.forEach(key => seen.set(key, settings.get(key)));
    if (changed.length) {
      show(changed);
    }
  };
  followers.push(follower);
  follower();
}

/**
 * Stands for names in the URL. Unlike an index, it means the same in a later report. This is FNV-1a.
 * @param {string[]} names
 */
export function digest(...names) {
  const hash = [...names.join('\n')]
    .reduce((sum, letter) => Math.imul(sum ^ letter.charCodeAt(0), 16777619), 2166136261);
  return (hash >>> 1).toString(36);
}
